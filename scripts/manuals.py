"""Writes share/: a man page and three shells' completions for each program, from its parser."""

import argparse
import importlib
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).parents[1]


class Command(NamedTuple):
    words: tuple[str, ...]
    parser: argparse.ArgumentParser

    @property
    def arguments(self):
        hidden = (argparse._SubParsersAction, argparse._HelpAction)
        return [action for action in self.parser._actions if not isinstance(action, hidden)]

    @property
    def children(self):
        groups = [a for a in self.parser._actions if isinstance(a, argparse._SubParsersAction)]
        return [Command((*self.words, n), p) for group in groups for n, p in group.choices.items()]

    @property
    def offers(self):
        """What may be typed next, and what each is."""
        offers = {child.words[-1]: child.parser.description for child in self.children}
        for action in self.arguments:
            offers |= dict.fromkeys(action.option_strings or action.choices or (), help_of(action))
        return offers

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


def help_of(action):
    return "print the version" if action.dest == "version" else (action.help or "") % vars(action)


def synopsis(action):
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    return " ".join([*action.option_strings, *([] if action.nargs == 0 else [value])])


def man_page(root, others):
    def escaped(text):
        return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")

    [name] = root.words
    lines = [f'.TH {name.upper()} 1 "" k230-notifications', ".SH NAME"]
    lines += [f"{name} \\- {root.parser.description}", ".SH SYNOPSIS", f".B {name}"]
    lines += [".I COMMAND", "[\\fIARGUMENT\\fR...]", ".SH COMMANDS"]
    for command in list(root.walk())[1:]:
        lines += [
            f".SS {escaped(' '.join(command.words[1:]))}",
            escaped(command.parser.description),
        ]
        for action in command.arguments:
            lines += [".TP", f".B {escaped(synopsis(action))}", escaped(help_of(action))]
    lines += [".SH EXIT STATUS", "0 on success, 1 on failure, 2 for a mistake in the arguments."]
    return [*lines, ".SH SEE ALSO", ", ".join(f"\\fB{other}\\fR(1)" for other in others)]


def cases(root, offer):
    """The deepest command first, so that it is the one to match."""
    for command in sorted(root.walk(), key=lambda each: -len(each.words)):
        start = "".join(f"{word} " for word in command.words[1:])
        yield f'    "{start}"*) {offer(" ".join(command.offers))} ;;'


def bash(root):
    [name] = root.words
    lines = [f"_{name}() {{", '  local offers && case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in']
    lines += cases(root, lambda words: f'offers="{words}"')
    lines += ["  esac", '  COMPREPLY=($(compgen -W "$offers" -- "${COMP_WORDS[COMP_CWORD]}"))', "}"]
    return [*lines, f"complete -o default -F _{name} {name}"]


def zsh(root):
    lines = [f"#compdef {root.words[0]}", '  case "${words[2,CURRENT-1]} " in']
    return [*lines, *cases(root, lambda words: f"compadd -- {words} || _files"), "  esac"]


def fish(root):
    for command in root.walk():
        tests = [f"__fish_seen_subcommand_from {word}" for word in command.words[1:]]
        if children := " ".join(child.words[-1] for child in command.children):
            tests.append(f"not __fish_seen_subcommand_from {children}")
        for word, meaning in command.offers.items():
            what = f"-l {word[2:]}" if word.startswith("--") else f"-f -a {word}"
            meaning = meaning.replace("'", "\\'")
            yield f"complete -c {root.words[0]} -n '{'; and '.join(tests)}' {what} -d '{meaning}'"


def files():
    scripts = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"]
    for name, entry in scripts.items():
        root = Command((name,), importlib.import_module(entry.partition(":")[0]).program.parser())
        yield f"man/man1/{name}.1", man_page(root, [other for other in scripts if other != name])
        yield f"bash-completion/completions/{name}", bash(root)
        yield f"zsh/site-functions/_{name}", zsh(root)
        yield f"fish/vendor_completions.d/{name}.fish", fish(root)


if __name__ == "__main__":
    share = Path(sys.argv[1]) if sys.argv[1:] else CHECKOUT / "share"
    for relative, lines in files():
        (share / relative).parent.mkdir(parents=True, exist_ok=True)
        (share / relative).write_text("\n".join(lines) + "\n")
