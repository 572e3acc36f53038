"""Checking the arguments of `enable` and `token`. A mistake raises `Failure`."""

import re
import sys
from pathlib import Path

from ...base.program import Failure
from .. import api
from ..urls import base_url, check_fit_for_token
from .config import TOKEN_CHARACTERS, read_token, token_in


def relay_url(text: str) -> str:
    try:
        url = base_url(text).removesuffix(api.BASE)
        check_fit_for_token(url)
    except ValueError as error:
        raise Failure(f"RELAY_URL {error}") from error
    return url


def sessions(given: list[str] | None) -> list[str] | None:
    if given is None:
        return None
    if len(set(given)) > api.SESSION_IDS:
        raise Failure(f"give at most {api.SESSION_IDS} sessions, or none to receive all")
    return [identifier("--session", each) for each in dict.fromkeys(given)]


def identifier(option: str, text: str) -> str:
    if not api.IDENTIFIER.fullmatch(text):
        raise Failure(f"{option} takes 1 to 200 ASCII letters, digits and _.:@-")
    return text


def distributor(given: str | None) -> str | None:
    name = (given or "").removeprefix("org.unifiedpush.Distributor.")
    if given and not re.fullmatch(r"[A-Za-z_][\w.-]{0,200}", name, re.ASCII):
        raise Failure("--distributor takes the end of a bus name, such as kde")
    return name or None


def token(file: str | None) -> str:
    if file and file != "-":
        return read_token(Path(file))
    if sys.stdin.isatty():
        import getpass

        text = getpass.getpass("Token: ")
    else:
        text = sys.stdin.buffer.read(2 * TOKEN_CHARACTERS).decode("utf-8-sig", errors="replace")
    try:
        return token_in(text)
    except ValueError as error:
        raise Failure(f"standard input {error}; or give --token-file") from error
