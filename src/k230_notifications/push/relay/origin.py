"""A URL's scheme, host and port, normalised so that origins can be compared."""

import re
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple, Self

from .. import urls

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*(?![0-9]+$|0x)[a-z0-9_-]{1,63}")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        """The URL's origin. Raises ValueError for a host that URL parsers read differently."""
        parts = urls.split(url)
        if not url.isascii() or "%" in parts.netloc:
            raise ValueError("must be in ASCII, with no % in its host")
        host = parts.hostname or ""
        try:
            if "[" in parts.netloc:
                host = str(IPv6Address(host))
            elif not _NAME.fullmatch(host):
                IPv4Address(host)  # this refuses octal, hexadecimal and short forms
        except ValueError:
            raise ValueError("must have a host name or an IP address in its usual form") from None
        return cls(parts.scheme, host, parts.port or _DEFAULT_PORTS[parts.scheme])

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"
