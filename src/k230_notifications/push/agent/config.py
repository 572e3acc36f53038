"""Reading push.toml into a `Config`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ...base.paths import config_file
from ...base.program import Failure
from ...base.settings import Table, read_text, read_toml
from ...wire.limits import LINE_BYTES
from ..urls import base_url, check_fit_for_token
from .cards import LOUDNESS

SHOWABLE_KINDS = ("message", "turn_done", "turn_error", "input")
# The agent replaces a connection that is silent for this long, which is two missed keepalives.
SILENCE_SECONDS = 100.0
OUTAGE_SECONDS = 15 * 60.0
CHECK_SECONDS = 15 * 60.0
TOKEN_CHARACTERS = 4096  # servers refuse longer headers


@dataclass(frozen=True)
class NtfyAddress:
    """An ntfy server or topic, and the file with the token that may read from it."""

    url: str
    token_file: Path | None = None

    def token(self) -> str | None:
        """Read the token afresh, so that replacing the file needs no restart."""
        return read_token(self.token_file) if self.token_file else None


@dataclass(frozen=True)
class Topic:
    number: int  # the topic's position in push.toml, from 1
    name: str
    address: NtfyAddress

    @property
    def id(self) -> str:
        """The topic's name on the server. It often serves as a password, so never log it."""
        return self.address.url.rpartition("/")[2]

    @property
    def server(self) -> NtfyAddress:
        return NtfyAddress(self.address.url.rpartition("/")[0], self.address.token_file)

    @property
    def label(self) -> str:
        """A name for the topic that is safe to print, because it leaves out the secret `id`."""
        if self.id.casefold() not in self.name.casefold():
            return self.name
        return f"{self.number} on {urlsplit(self.address.url).hostname}"


@dataclass(frozen=True)
class Config:
    push_service: NtfyAddress | None
    distributor: bool
    on_tap: list[str]
    silence: float
    outage: float
    check: float
    loudest: str
    shown_kinds: frozenset[str]
    topics: list[Topic]


def load_config(given: str | None) -> Config:
    path = config_file(given, "push.toml")
    secrets = Path(os.environ.get("CREDENTIALS_DIRECTORY") or (path.parent if path else "."))
    with read_toml(path) as table:
        service = table.optional("push_service", str)
        token_file = table.optional("push_service_token_file", str)
        if token_file and service is None:
            # Without `push_service` the relay picks the server, and could get the token that way.
            raise table.error("push_service_token_file needs push_service, to say whose it is")
        config = Config(
            push_service=None
            if service is None
            else _address(table, "push_service", "push_service_token_file", secrets),
            distributor=table.get("distributor", bool, False),
            on_tap=table.strings("on_tap"),
            silence=table.duration("silence") or SILENCE_SECONDS,
            outage=table.duration("outage") or OUTAGE_SECONDS,
            check=table.duration("check") or CHECK_SECONDS,
            loudest=table.choice("loudest", LOUDNESS, "important"),
            shown_kinds=_shown_kinds(table.table("show")),
            topics=[_topic(n, each, secrets) for n, each in enumerate(table.tables("topic"), 1)],
        )
        if config.distributor and not config.push_service:
            raise table.error("distributor needs push_service, the ntfy server for apps' messages")
        if len({topic.address.url for topic in config.topics}) < len(config.topics):
            raise table.error("two topics have the same url; remove one")
        return config


def read_token(path: Path) -> str:
    try:
        return token_in(read_text(path))
    except ValueError as error:
        raise Failure(f"{path} {error}") from error


def token_in(text: str) -> str:
    token = text.strip()
    if not re.fullmatch(r"[!-~]+", token) or len(token) > TOKEN_CHARACTERS:
        raise ValueError("must hold one token and nothing else")
    return token


def _shown_kinds(table: Table) -> frozenset[str]:
    with table:
        wanted = frozenset(kind for kind in SHOWABLE_KINDS if table.get(kind, bool, True))
        return wanted if table.get("all", bool, True) else frozenset()


def _topic(number: int, table: Table, secrets: Path) -> Topic:
    with table:
        address = _address(table, "url", "token_file", secrets)
        topic = urlsplit(address.url).path.rpartition("/")[2]
        if not re.fullmatch(r"[-_A-Za-z0-9]{1,64}", topic):
            raise table.error("url must end in one topic, as in https://ntfy.example.org/alerts")
        name = table.get("name", str, topic).strip()
        if not 0 < len(name.encode()) <= LINE_BYTES:
            raise table.error(f"name must hold 1 to {LINE_BYTES} bytes")
        return Topic(number, name, address)


def _address(table: Table, url_key: str, token_key: str, secrets: Path) -> NtfyAddress:
    token_file = table.optional(token_key, str)
    try:
        url = base_url(table.require(url_key, str))
        if not token_file:
            return NtfyAddress(url)
        check_fit_for_token(url)
    except ValueError as error:
        raise table.error(f"{url_key} {error}") from error
    return NtfyAddress(url, secrets / os.path.expanduser(token_file))
