"""Turning a sender's Markdown into the plain text and the links that a card shows."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ..wire.text import cut, one_line
from . import api, urls

# How much of a text is parsed. Parsing is slow, and a card shows less than this.
PARSED_CHARACTERS = 4 * api.BODY_BYTES

# HTML is off, so that a tag stays as the text that the sender wrote.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def plain(text: str, most_links: int = api.LINKS) -> tuple[str, list[api.Link]]:
    """Return the text without markup, and its first `most_links` links.

    The URLs of any further links stay in the text.
    """
    writer = _Writer(most_links)
    try:
        tree = SyntaxTreeNode(_PARSER.parse(text[:PARSED_CHARACTERS]))
        return writer.write(tree).strip(), writer.links
    except RecursionError:  # emphasis nested hundreds deep
        return text, []


class _Writer:
    def __init__(self, most_links: int) -> None:
        self._most_links = most_links
        self.links: list[api.Link] = []

    def write(self, node: SyntaxTreeNode) -> str:
        parts = [self.write(child) for child in node.children]
        match node.type:
            case "text" | "code_inline" | "code_block" | "fence":
                return node.content.rstrip("\n")
            case "softbreak" | "hardbreak":
                return "\n"
            case "link" | "image":
                return self._link("".join(parts), str(node.attrGet("href") or node.attrGet("src")))
            case "bullet_list":
                return "\n".join(_item("•", part) for part in parts)
            case "ordered_list":
                numbered = enumerate(parts, int(node.attrs.get("start", 1)))
                return "\n".join(_item(f"{number}.", part) for number, part in numbered)
            case "tr":
                return " | ".join(parts)
            case "root" | "blockquote" | "list_item" | "table" | "thead" | "tbody":
                return "\n".join(filter(None, parts))
        return "".join(parts)

    def _link(self, label: str, address: str) -> str:
        url = urls.link(address)
        if not url or any(link["url"] == url for link in self.links):
            return label
        if len(self.links) >= self._most_links:
            return label if label == address else f"{label} ({url})".lstrip()
        short_label = cut(one_line(label).strip() or url, api.CHOICE_BYTES)
        self.links.append({"url": url, "label": short_label})
        return label


def _item(mark: str, text: str) -> str:
    return f"{mark} " + text.replace("\n", "\n  ")
