"""The scheme, host and port of a URL."""

import re
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple, Self

from .. import api

_DEFAULT_PORTS = {"http": 80, "https": 443}

# Narrow enough that no two URL parsers can disagree about the host.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<name>[a-z0-9_.-]+)|\[(?P<ipv6>[0-9a-f:.]+)\])"
    r'(?::(?P<port>[0-9]{1,5}))?(?:[/?][!"$-\[\]-~]*)?',
    re.IGNORECASE | re.ASCII,
)
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*(?![0-9]+$|0x)[a-z0-9_-]{1,63}")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> Self:
        """ValueError unless the URL is plain and unambiguous."""
        match = _URL.fullmatch(url) if len(url) <= api.ENDPOINT_CHARACTERS else None
        if not match:
            raise ValueError(
                f"must be an https URL of at most {api.ENDPOINT_CHARACTERS} ASCII characters,"
                " with no login, fragment or backslash"
            )
        scheme, host = match["scheme"].lower(), (match["name"] or match["ipv6"]).lower()
        port = int(match["port"] or _DEFAULT_PORTS[scheme])
        try:
            if match["ipv6"]:
                host = str(IPv6Address(host))
            elif not _NAME.fullmatch(host):
                IPv4Address(host)  # which takes no octal, hexadecimal or short form
        except ValueError:
            raise ValueError("must have a host name or an IP address in its usual form") from None
        if not 0 < port < 65536:
            raise ValueError("must have a port from 1 to 65535")
        return cls(scheme, host, port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"
