"""The `k230-shade` command."""

from __future__ import annotations

import gc
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from ..base.program import Program, add_config_option, add_socket_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.program import Run

program = Program("k230-shade", "Show notifications as a banner and a pull-down shade.")
main = program.main


@program.command("run", "show banners, and the shade when it is pulled down")
def _run(parser: ArgumentParser) -> Run:
    add_socket_option(parser)
    add_config_option(parser)

    def run(arguments: Namespace) -> None:
        gc.disable()  # collections would only slow the imports; `App.run` enables them again
        from ..base.memory import forgo_openssl
        from ..base.service import start_logging
        from .config import load_config

        config = load_config(arguments.config)
        start_logging(program.name)
        forgo_openssl()  # PyGObject imports asyncio, which would load OpenSSL for nothing

        from .app import App

        App(config, arguments.config, arguments.socket).run()

    return run


def _order(word: str, parser: ArgumentParser) -> Run:
    add_socket_option(parser)

    def run(arguments: Namespace) -> None:
        from . import control

        control.send(word, arguments.socket)

    return run


program.command("open", "open the shade")(partial(_order, "open"))
program.command("close", "close the shade or the glance")(partial(_order, "close"))
program.command("toggle", "open the shade, or close it if it is open")(partial(_order, "toggle"))
program.command("glance", "cover the screen with the time and a count")(partial(_order, "glance"))


@program.command("check-config", "check the configuration and the stylesheet")
def _check_config(parser: ArgumentParser) -> Run:
    add_config_option(parser)

    def run(arguments: Namespace) -> None:
        from .config import load_config

        if stylesheet := load_config(arguments.config).stylesheet:
            from .display.stylesheet import check_stylesheet

            for warning in check_stylesheet(stylesheet):
                print(f"{program.name}: {warning}", file=sys.stderr)

    return run
