"""The real nginx with TLS, before a server of the lab. Its buffering and timeouts are its own."""

import socket

from .ntfy import free_port
from .session import Daemon, wait_for
from .tls import self_signed

PASS_WEBSOCKETS = """
    proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection "upgrade";
"""


class Nginx(Daemon):
    """Requests go to each of the `upstreams` in turn. A client needs `env` to trust it."""

    def __init__(self, lab, *upstreams, location=""):
        self.lab = lab
        self.port = free_port()
        self.url = f"https://localhost:{self.port}"
        certificate, key = self_signed(lab)
        self.env = {"SSL_CERT_FILE": str(certificate)}
        self.folder = lab.root / f"nginx-{self.port}"
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        servers = [f"server {each.removeprefix('http://')};" for each in upstreams]
        config = f"""
            daemon off;
            master_process off;
            pid nginx.pid;
            events {{}}
            http {{
                access_log access.log;
                {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
                upstream lab {{ {" ".join(servers)} }}
                server {{
                    listen 127.0.0.1:{self.port} ssl;
                    ssl_certificate {certificate};
                    ssl_certificate_key {key};
                    location / {{ proxy_pass http://lab; {location} }}
                }}
            }}
        """
        lab.write(f"{self.folder.name}/nginx.conf", config)
        self.start()

    def start(self):
        options = "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"
        self.process = self.lab.spawn("nginx", *options, log="nginx")
        wait_for(self._answers, "nginx")

    def _answers(self):
        assert self.process.poll() is None, self.lab.log("nginx")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
