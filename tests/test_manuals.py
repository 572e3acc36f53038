"""The man pages and completions in share/, read by the programs that they are for."""

import sys

from tools.lab.docs import CHECKOUT

SHARE = CHECKOUT / "share"


def test_they_match_the_parsers(lab):
    lab.run(sys.executable, CHECKOUT / "scripts/manuals.py", fresh := lab.root / "share")
    made = [path for path in fresh.rglob("*") if path.is_file()]
    assert len(made) == 20
    for path in made:
        shipped = SHARE / path.relative_to(fresh)
        assert shipped.read_text() == path.read_text(), "run scripts/manuals.py"


def test_each_man_page_renders_without_a_warning(lab):
    for page in (SHARE / "man/man1").iterdir():
        rendered = lab.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
        assert rendered.stderr == "" and "--" in rendered.stdout


def test_bash_completes(lab):
    script = f"source {SHARE}/bash-completion/completions/k230-push-relay"
    script += (
        '; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _k230-push-relay; echo "${COMPREPLY[@]}"'
    )
    for typed, offered in (("p", "publish pause"), ("user r", "revoke"), ("user add --a", "--all")):
        assert lab.run("bash", "-c", script, "-", "relay", *typed.split()).stdout == f"{offered}\n"


def test_zsh_completes(lab):
    script = 'compadd() { echo "$@" }; words=(k230-notifications dnd ""); CURRENT=3; source "$1"'
    file = SHARE / "zsh/site-functions/_k230-notifications"
    assert lab.run("zsh", "-fc", script, "-", file).stdout.startswith(
        "-- on off toggle morning for "
    )


def test_fish_completes(lab):
    script = f"source {SHARE}/fish/vendor_completions.d/k230-triggers.fish"
    offered = lab.run("fish", "-c", f"{script}; complete -C 'k230-triggers remind --w'").stdout
    assert offered == "--weekdays\tMonday to Friday\n"
