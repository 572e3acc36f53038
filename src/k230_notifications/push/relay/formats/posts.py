"""A request to publish, and the fields in its body."""

import email.parser
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote_plus

from ..errors import Malformed
from .values import json_object, utf8

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
MOST_PARTS = 64

# `curl -d` escapes nothing, so an ampersand ends a value only where a name follows.
_NEXT_FIELD = re.compile(r"&(?=[a-z_]+=)")
_TEXT_FIELDS = {"title", "body", "message", "kind"}


@dataclass(frozen=True, repr=False)
class Post:
    content: bytes
    content_type: str = ""  # the whole header
    query: list[tuple[str, str]] = field(default_factory=list)  # without credentials or profile
    headers: Mapping[str, str] = field(default_factory=dict)  # by names in lower case

    def body_fields(self) -> list[tuple[str, Any]] | None:
        """From JSON or a form; None for plain text. `curl -d` calls all three a form."""
        media_type = self.content_type.partition(";")[0].strip().lower()
        if media_type == "text/plain":
            return None
        if media_type == MULTIPART:
            return self._parts()
        if media_type == "application/json" or re.match(rb'(\xef\xbb\xbf)?\s*{\s*"', self.content):
            return list(json_object(self.content).items())
        if media_type == FORM and re.match(rb"[a-z_]+=", self.content):
            pairs = [each.split("=", 1) for each in _NEXT_FIELD.split(utf8(self.content))]
            if any(name in _TEXT_FIELDS for name, _ in pairs):
                return [(name, unquote_plus(value)) for name, value in pairs]
        return None

    def _parts(self) -> list[tuple[str, Any]]:
        if self.content.count(b"\n--") > MOST_PARTS * 16:  # the parser is slow, and recursive
            raise Malformed(f"a form may have {MOST_PARTS} parts")
        head = f"Content-Type: {self.content_type}\r\n\r\n".encode(errors="replace")
        try:
            form = email.parser.BytesParser().parsebytes(head + self.content)
        except RecursionError:
            raise Malformed("the form is nested") from None
        pairs = [
            (part.get_param("name", header="content-disposition"), part.get_payload(decode=True))
            for part in list(form.walk())[1:]
        ]
        if form.defects or not all(type(n) is str and type(v) is bytes for n, v in pairs):
            raise Malformed("the form is cut short or badly encoded")
        return [(str(name), utf8(value)) for name, value in pairs if isinstance(value, bytes)]
