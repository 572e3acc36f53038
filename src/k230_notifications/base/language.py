"""Our own words in the user's language, which gettext takes from LANGUAGE, LC_ALL or LANG."""

import gettext
from pathlib import Path

from .paths import PROJECT

_catalogue = gettext.translation(PROJECT, Path(__file__).parents[1] / "locale", fallback=True)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
