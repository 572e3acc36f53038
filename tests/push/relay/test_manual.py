"""Runs the examples in docs/relay.md as they are written."""

import http.client
import json
import re
import shutil
import ssl
import subprocess

import pytest

from k230_notifications.push import api
from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.docs import blocks
from tools.lab.ntfy import free_port
from tools.lab.relay import Relay
from tools.lab.subscriber import DirectSubscriber
from tools.lab.tls import self_signed

PAGE = "docs/relay.md"


def test_the_quick_start_leads_to_a_first_notification(lab):
    broker, _ = Broker(lab), Agent(lab)
    script = blocks(PAGE, "sh")[0].replace("8230", str(free_port()))
    lab.spawn("bash", "-ec", f"{script}\nwait", cwd=lab.root)
    assert "backups" in broker.await_event("Backup finished", timeout=60)["source"]


def test_systemd_accepts_the_unit(lab):
    """This only verifies the unit file; tests/vm/test_relay.py starts the service."""
    program = shutil.which("k230-push-relay", path=lab.env["PATH"])
    [unit] = blocks(PAGE, "ini")
    path = lab.write("relay.service", unit.replace("=k230-push-relay serve", f"={program} serve"))
    # Without --user, systemd-analyze needs /run/systemd, which exists only if systemd is running.
    assert "relay.service" not in lab.run("systemd-analyze", "--user", "verify", path).stderr


class Proxy:
    """nginx as the manual sets it up, with test ports and certificate, and a 5 s read timeout."""

    def __init__(self, lab, relay):
        self.port = free_port()
        self.url = f"https://localhost:{self.port}"
        self.certificate, key = self_signed(lab)
        [server] = blocks(PAGE, "nginx")
        server = server.replace("443", f"127.0.0.1:{self.port}")
        server = server.replace("127.0.0.1:8230", f"127.0.0.1:{relay.port}")
        server = re.sub(r"/etc/\S+fullchain.pem", str(self.certificate), server)
        server = re.sub(r"/etc/\S+privkey.pem", str(key), server)
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        config = lab.write(
            "nginx/nginx.conf",
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; proxy_read_timeout 5s; {folders}\n{server} }}",
        )
        lab.spawn("nginx", "-p", config.parent, "-c", config, "-e", "stderr", log="nginx")
        self.curl = ["curl", "-sS", "--cacert", self.certificate, "-u", f":{relay.token}"]
        wait_for(lambda: not lab.run(*self.curl, self.url, check=False).returncode, "nginx")

    def connection(self):
        context = ssl.create_default_context(cafile=self.certificate)
        return http.client.HTTPSConnection("localhost", self.port, timeout=120, context=context)


@pytest.fixture
def relay(lab):
    return Relay(lab, options=["--keepalive", "1s"])


def test_a_stream_a_long_wait_and_a_picture_pass_through_the_proxy(lab, relay):
    proxy, device = Proxy(lab, relay), DirectSubscriber(relay)
    assert device.connect(proxy.connection()).status == 200
    device.enrol()
    asked = relay.publish("Deploy?", choices=["Yes"])["event_id"]
    address = f"{proxy.url}{api.OUTCOME.format(event_id=asked)}?wait=300"
    waiting = lab.spawn(*proxy.curl, address, stdout=subprocess.PIPE)

    def keepalives():
        return device.lines.count({"event": "keepalive"})

    enough = keepalives() + 7  # 7 s, which outlasts the proxy's 5 s read timeout
    wait_for(lambda: keepalives() >= enough, "the keepalives", 60)
    device.request("POST", api.ANSWERS, {"event_id": asked, "choice": "Yes"})
    assert json.loads(waiting.communicate(timeout=60)[0])["choice"] == "Yes"

    picture = lab.write("door.gif", b"GIF89a".ljust(api.PICTURE_BYTES))
    sent = json.loads(lab.run(*proxy.curl, "-T", picture, f"{proxy.url}/home").stdout)
    device.wait_for_hint({"event_id": sent["id"]})
    assert relay.picture(sent["id"]) == picture.read_bytes()
    assert "403" in lab.run(*proxy.curl, f"{proxy.url}/metrics").stdout
    device.disconnect()
