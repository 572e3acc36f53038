"""ntfy's tags, as a card shows them."""

import unicodedata

from ..base.language import _

# Emoji by tag. ntfy's tags are GitHub's names for emoji, and most match a Unicode character name.
# This table has the common tags that `_emoji_for` cannot find by their Unicode name.
_EMOJI = {
    "+1": "👍",
    "-1": "👎",
    "cd": "💿",
    "computer": "💻",
    "email": "📧",
    "exclamation": "❗",
    "facepalm": "🤦",
    "green_circle": "🟢",
    "heavy_check_mark": "✔️",
    "house": "🏠",
    "information_source": "ℹ️",
    "loudspeaker": "📢",
    "no_entry": "⛔",
    "partying_face": "🥳",
    "question": "❓",
    "red_circle": "🔴",
    "rotating_light": "🚨",
    "tada": "🎉",
    "thumbsdown": "👎",
    "thumbsup": "👍",
    "triangular_flag_on_post": "🚩",
    "warning": "⚠️",
    "white_check_mark": "✅",
    "x": "❌",
    "yellow_circle": "🟡",
    "zap": "⚡",
}
_PICTOGRAPHS = range(0x1F300, 0x1FB00)
_TITLE_EMOJI = 5


def applied(title: str, body: str, tags: list[str]) -> tuple[str, str]:
    """Return the title with the tags' emoji before it, and the body with other tags below it."""
    emoji = [found for tag in tags if (found := _emoji_for(tag))][:_TITLE_EMOJI]
    if words := [tag for tag in tags if tag and not _emoji_for(tag)]:
        body = f"{body}\n" + _("Tags: {tags}").format(tags=", ".join(words))
    return " ".join([*emoji, title]), body.strip()


def _emoji_for(tag: str) -> str | None:
    if tag in _EMOJI:
        return _EMOJI[tag]
    try:
        found = unicodedata.lookup(tag.replace("_", " "))
    except KeyError:
        return None
    return found if ord(found[0]) in _PICTOGRAPHS else None
