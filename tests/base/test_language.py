import gettext
import shutil

from tools.lab.docs import CHECKOUT

PACKAGE = CHECKOUT / "src/k230_notifications"
PORTUGUESE = "locale/pt/LC_MESSAGES/k230-notifications"


def compiled(package):
    with (package / f"{PORTUGUESE}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def test_portuguese_is_complete_and_compiled(lab):
    copy = shutil.copytree(PACKAGE, lab.root / "package")
    lab.run("bash", CHECKOUT / "scripts/translate", copy)
    assert lab.run("msgattrib", "--untranslated", copy / f"{PORTUGUESE}.po").stdout == ""
    assert compiled(copy) == compiled(PACKAGE), "run scripts/translate"
