"""Translating our messages, into the language that LANGUAGE, LC_ALL or LANG names."""

import gettext
import os

# Every command imports this, and pathlib would cost each of them 6 ms.
_folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), "locale")
_catalogue = gettext.translation("k230-notifications", _folder, fallback=True)
_ = _catalogue.gettext
ngettext = _catalogue.ngettext
