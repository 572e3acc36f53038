"""A request to publish, and the fields in its body."""

import codecs
import email.parser
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote_plus

from ..errors import Malformed, Refusal
from ..limits import PUBLISHED_BYTES
from .values import fields_of, flag, is_text, json_object, picture_type, utf8

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
MOST_PARTS = 64

# `curl -d` escapes nothing, so `&` counts as a separator only if `name=` follows it.
_NEXT_FIELD = re.compile(r"&(?=[a-z_]+=)")
_TEXT_FIELDS = {"title", "body", "message", "kind", "text", "payload"}


@dataclass(frozen=True, repr=False)
class Post:
    content: bytes
    content_type: str = ""  # the whole header
    query: list[tuple[str, str]] = field(default_factory=list)  # without credentials or profile
    headers: Mapping[str, str] = field(default_factory=dict)  # by names in lower case
    is_cut: bool = False  # the body was longer than the relay reads

    def text(self) -> str:
        self._check_is_whole()
        return utf8(self.content)

    def is_file(self, *, has_title: bool, has_message: bool) -> bool:
        """Whether the body is an attached file, rather than the message's text.

        `has_title` and `has_message` describe the headers and query. A body that may be the message
        in another encoding is not a file, so that the relay tells its sender to use UTF-8.
        """
        if picture_type(self.content):
            return True
        is_utf16 = self.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        is_binary = b"\0" in self.content and not is_utf16
        return (has_message and not is_text(self.content)) or (has_title and is_binary)

    @property
    def is_private(self) -> bool:
        """Whether a header or the query marks the event private, for formats with no such field."""
        named = {name.lower(): value for name, value in self.query} | dict(self.headers)
        return flag(fields_of({"private": named.get("private", named.get("x-private"))}), "private")

    @property
    def is_json(self) -> bool:
        starts_so = re.match(rb'(\xef\xbb\xbf)?\s*{\s*"', self.content)
        return self.media_type == "application/json" or bool(starts_so)

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    def form(self) -> tuple[list[tuple[str, Any]] | None, list[bytes]]:
        """Return the fields of a JSON or form body (None for other bodies), and a form's files.

        `curl -d` labels JSON and plain text as a form too, so the content decides.
        """
        media_type = self.media_type
        if media_type in ("text/plain", "text/markdown"):
            return None, []
        if media_type == MULTIPART:
            return self._parts()
        if self.is_json:
            self._check_is_whole()
            return list(json_object(self.content).items()), []
        if media_type == FORM and re.match(rb"[a-z_]+=", self.content):
            pairs = [each.split("=", 1) for each in _NEXT_FIELD.split(self.text())]
            if any(name in _TEXT_FIELDS for name, _ in pairs):
                return [(name, unquote_plus(value)) for name, value in pairs], []
        return None, []

    def _check_is_whole(self) -> None:
        if self.is_cut:
            raise Refusal("too-large", f"a request may have {PUBLISHED_BYTES} bytes")

    def _parts(self) -> tuple[list[tuple[str, Any]], list[bytes]]:
        self._check_is_whole()
        if self.content.count(b"\n--") > MOST_PARTS * 16:  # many parts would stall the parser
            raise Malformed(f"a form may have {MOST_PARTS} parts")
        head = f"Content-Type: {self.content_type}\r\n\r\n".encode(errors="replace")
        try:
            form = email.parser.BytesParser().parsebytes(head + self.content)
        except RecursionError:
            raise Malformed("the form is nested") from None
        pairs, files = [], []
        for part in list(form.walk())[1:]:
            name = part.get_param("name", header="content-disposition")
            content = part.get_payload(decode=True)
            if form.defects or type(name) is not str or type(content) is not bytes:
                raise Malformed("the form is cut short or badly encoded")
            if part.get_filename() and name not in _TEXT_FIELDS:
                files.append(content)
            else:
                pairs.append((name, utf8(content)))
        return pairs, files
