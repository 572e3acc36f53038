"""`setup`, which installs our services for a user, and `doctor`, which checks an installation."""

from __future__ import annotations

from .command import print_text, program, with_broker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..base.program import Run
    from ..wire.client import Client


@program.command("setup", "have systemd start every installed part in this user's Sway session")
def setup(parser: ArgumentParser) -> Run:
    parser.add_argument("--remove", action="store_true", help="stop the parts and undo the setup")

    def run(arguments: Namespace) -> None:
        from . import user_setup

        for line in user_setup.remove() if arguments.remove else user_setup.install():
            print_text(line)

    return run


@program.command("doctor", "check every part, and say how to mend each fault")
def doctor(parser: ArgumentParser) -> Run:
    def run(broker: Client, arguments: Namespace) -> int:
        from .doctor import examine

        findings = list(examine(broker))
        for finding in findings:
            print_text(f"{finding.verdict:4}  {finding.part}: {finding.fact}")
            if finding.remedy:
                print_text(f"      To mend it, {finding.remedy}.")
        return int(any(finding.remedy for finding in findings))

    return with_broker(parser, run)
