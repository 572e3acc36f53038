"""The real ntfy, on loopback."""

import json
import socket
import urllib.request
from collections import deque

from .session import Daemon, wait_for

# Whatever proxy the developer has set, requests stay on this machine.
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

RESERVED_PORTS = 64  # far more than one test uses
_reservations = deque()


def free_port():
    """Reserve a port, so that no other process is given it while its server starts or restarts.

    Linux does not hand out a port that is bound. Yet a server that sets SO_REUSEADDR can listen
    there, because the reserving socket does not.
    """
    if len(_reservations) == RESERVED_PORTS:
        _reservations.popleft().close()
    _reservations.append(reservation := socket.socket())
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation.getsockname()[1]


class Ntfy(Daemon):
    """`options` are those of server.yml, with underscores for dashes."""

    def __init__(self, lab, *, protected=False, program="ntfy", **options):
        self.lab = lab
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {
            "listen_http": f"127.0.0.1:{self.port}",
            "base_url": self.url,
            "cache_file": str(lab.root / f"ntfy-{self.port}-cache.db"),
            "cache_startup_queries": "pragma journal_mode = WAL; pragma synchronous = off;",
            "visitor_request_limit_exempt_hosts": "127.0.0.1",
        }
        if protected:
            settings["auth_file"] = str(lab.root / f"ntfy-{self.port}-users.db")
            settings["auth_default_access"] = "deny-all"
        lines = [
            f"{name.replace('_', '-')}: {json.dumps(value)}\n"
            for name, value in (settings | options).items()
        ]
        self.config = lab.write(f"ntfy-{self.port}.yml", "".join(lines))
        self.start()

    def start(self):
        self.process = self.lab.spawn(self.program, "serve", "--config", self.config, log="ntfy")
        wait_for(self._answers, "ntfy")

    def protect(self):
        """With `protected`: anyone may push to a device, and only the returned token reads."""
        env = {"NTFY_CONFIG_FILE": str(self.config), "NTFY_PASSWORD": "unused"}
        self.lab.run("ntfy", "user", "add", "device", env=env)
        self.lab.run("ntfy", "access", "everyone", "up*", "write-only", env=env)
        self.lab.run("ntfy", "access", "device", "*", "read-write", env=env)
        added = self.lab.run("ntfy", "token", "add", "device", env=env)
        return next(word for word in (added.stdout + added.stderr).split() if word[:3] == "tk_")

    def publish(self, topic, data, method="POST", **headers):
        content = data if isinstance(data, bytes) else data.encode()
        request = urllib.request.Request(f"{self.url}/{topic}", content, headers, method=method)
        with direct.open(request, timeout=30) as reply:
            return json.load(reply)

    def messages(self, topic):
        with direct.open(f"{self.url}/{topic}/json?poll=1", timeout=30) as reply:
            return [json.loads(line) for line in reply]

    def _answers(self):
        assert self.process.poll() is None, self.lab.log("ntfy")
        try:
            with direct.open(f"{self.url}/v1/health", timeout=30):
                return True
        except OSError:
            return False
