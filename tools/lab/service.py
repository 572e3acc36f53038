"""The least service that has a control socket, and starting a service as a socket unit does."""

from .session import wait_for

SERVICE = """
import asyncio, os, pathlib, sys
from k230_notifications.base import control
from k230_notifications.base.program import Failure

async def main():
    done = asyncio.Event()

    async def answer(request):
        if request["command"] == "crash":
            os._exit(1)
        if request["command"] == "leave":
            done.set()
        elif request["command"] != "echo":
            raise Failure("no such command")
        return request | {"activated": control.is_activated()}

    server = await control.serve(pathlib.Path(sys.argv[1]), answer)
    await done.wait()
    server.close()

asyncio.run(main())
"""


def activated(lab, path, *command, log="service"):
    """The process becomes the command when something first connects to `path`."""
    environment = [f"--setenv={name}" for name in lab.env]
    path.unlink(missing_ok=True)
    before = lab.logs().get(log, "").count("Listening on")
    process = lab.spawn("systemd-socket-activate", "-l", path, *environment, *command, log=log)
    wait_for(lambda: lab.log(log).count("Listening on") > before, "the socket")
    return process
