"""The fields of `emit`, as a message and the rest that it asks for."""

from typing import NamedTuple

from ...base.times import LONGEST_SECONDS
from ...wire import messages
from ...wire.limits import BUTTONS, LARGEST_ID, LINK_BYTES
from ...wire.text import clean, one_line
from ..model.events import PRIORITIES, URGENCIES, Button, Link, Message, Source, Trust
from ..model.links import is_link, links_in
from ..model.names import is_icon_name, is_sound
from .requests import invalid, seconds, short, within, word

# Each field that needs trust, and what it is when it asks for nothing.
_NEEDS_TRUST: dict[str, tuple[object, ...]] = {
    "priority": ("ordinary",),
    "urgency": ("low", "normal"),
    "private": (True,),
    **dict.fromkeys(("target", "ttl", "progress"), ()),
    **dict.fromkeys(("group", "image", "key", "on_behalf_of", "sound", "placeholder"), ("",)),
    **dict.fromkeys(("ongoing", "resident", "storable", "tap", "reply", "age"), (False,)),
    "public_actions": (False,),
    "actions": ([],),
    "subsource": (),
}


class Emit(NamedTuple):
    message: Message
    container: int | None = None
    picture_file: str | None = None
    on_behalf_of: str | None = None
    subsource: Source | None = None


def parse_emit(fields: messages.Emit) -> Emit:
    summary, body = clean(fields.get("summary") or ""), clean(fields.get("body") or "")
    image = fields.get("image") or None
    picture_file = image if image and image.startswith("/") and "\0" not in image else None
    if image and not picture_file and not is_icon_name(image):
        raise invalid("image must be an icon's name or an absolute path")
    if (sound := fields.get("sound") or None) and not is_sound(sound):
        raise invalid("sound must be a name in the sound theme or an absolute path")
    if (link := fields.get("link")) and not is_link(link):
        raise invalid(f"link must be an http or https address of at most {LINK_BYTES} bytes")
    progress = within("progress", fields.get("progress"), 0, 100)
    placeholder = _line("placeholder", fields.get("placeholder"))
    message = Message(
        summary=summary,
        body=body,
        tag=short("tag", fields.get("tag")),
        category=_line("category", fields.get("category")),
        priority=PRIORITIES[fields.get("priority") or "ordinary"],
        private=fields.get("private"),
        ongoing=bool(fields.get("ongoing")),
        group=_line("group", fields.get("group")),
        ttl=seconds("ttl", fields.get("ttl")),
        progress=progress,
        image=None if picture_file else image,
        buttons=_buttons(fields),
        tap=bool(fields.get("tap")),
        transient=bool(fields.get("transient")),
        resident=bool(fields.get("resident")),
        urgency=URGENCIES[fields.get("urgency") or "normal"],
        key=short("key", fields.get("key")),
        age=within("age", fields.get("age"), 0.0, float(LONGEST_SECONDS)) or 0.0,
        level=bool(fields.get("transient")) and progress is not None,
        links=links_in(f"{summary}\n{body}", (Link(link),) if link else ()),
        reply=(placeholder or "") if fields.get("reply") else None,
        sound=sound,
        silent=bool(fields.get("silent")),
        quiet=bool(fields.get("quiet")),
        public_buttons=bool(fields.get("public_actions")),
        storable=bool(fields.get("storable")),
        breakthrough=fields.get("breakthrough") is not False,
    )
    if not summary.strip() and not body.strip():
        raise invalid("a notification needs a summary or a body")
    container = within("target", fields.get("target"), 1, LARGEST_ID)
    on_behalf_of = short("on_behalf_of", fields.get("on_behalf_of"))
    return Emit(message, container, picture_file, on_behalf_of, _subsource(fields))


def ignored_fields(fields: messages.Emit, *, trusted: bool) -> list[str]:
    """Those that were given, and that count for nothing from this sender."""
    if not trusted:
        asked = [(name, value) for name, value in fields.items() if name in _NEEDS_TRUST]
        return [name for name, value in asked if value not in _NEEDS_TRUST[name]]
    for_another, critical = fields.get("on_behalf_of"), fields.get("priority") == "critical"
    ignored = {
        "ongoing": fields.get("ongoing") and (for_another or not critical),
        "priority": for_another and critical,
        "target": for_another and fields.get("target"),
        "private": for_another and fields.get("private") is False,
    }
    return [name for name, is_ignored in ignored.items() if is_ignored]


def _line(name: str, value: str | None) -> str | None:
    return value and one_line(value) if short(name, value) else None


def _buttons(fields: messages.Emit) -> tuple[Button, ...]:
    labels = fields.get("actions") or ()
    if len(labels) > BUTTONS or not all(label.strip() for label in labels):
        raise invalid(f"actions holds at most {BUTTONS} labels, none of them empty")
    return tuple(Button(one_line(label)) for label in labels)


def _subsource(fields: messages.Emit) -> Source | None:
    if not (part := fields.get("subsource")):
        return None
    part_id, icon = word("id", part["id"]), part.get("icon") or None
    if not part_id or (icon and not is_icon_name(icon)):
        raise invalid("a subsource needs an id, and its icon must be a name")
    return Source(part_id, short("name", part["name"]) or "", icon, Trust.PINNED)
