"""The manual's examples, so that tests can run them."""

import re
import textwrap
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def blocks(page, language):
    """The fenced blocks of one language in a page, such as "docs/sending.md"."""
    text = (CHECKOUT / page).read_text()
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} examples"
    return [textwrap.dedent(block) for block in found]
