"""The manual's examples, run as they are written."""

import urllib.error

import pytest

from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.docs import blocks
from tools.lab.ntfy import Ntfy, free_port
from tools.lab.relay import Relay


def test_each_configuration_is_valid(lab):
    for example in blocks("docs/push.md", "toml"):
        path = lab.write("push.toml", example)
        assert lab.run("k230-push-agent", "check-config", "--config", path).stdout[:2] == "ok"


class ClosedNtfy(Ntfy):
    """An ntfy server with the manual's server.yml, except for its port, URL and folder."""

    def __init__(self, lab):
        self.lab, self.program, self.port = lab, "ntfy", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        [settings] = blocks("docs/push.md", "yaml")
        self.config = lab.write("server.yml", self.localised(settings))
        self.start()

    def localised(self, text):
        text = text.replace("2586", str(self.port)).replace("https://ntfy.example.org", self.url)
        return text.replace("/var/lib/ntfy", str(self.lab.root))


def test_the_closed_ntfy_is_closed_and_keeps_its_cache(lab):
    ntfy, broker = ClosedNtfy(lab), Broker(lab)
    [commands] = [each for each in blocks("docs/push.md", "sh") if "ntfy access" in each]
    env = {"NTFY_CONFIG_FILE": str(ntfy.config), "NTFY_PASSWORD": "unused"}
    made = lab.run("bash", "-ec", commands, env=env)
    reader, writer = (word for word in (made.stdout + made.stderr).split() if word[:3] == "tk_")
    lab.write(".config/k230-notifications/ntfy-token", reader)
    [config] = [
        each for each in blocks("docs/push.md", "toml") if "push_service_token_file" in each
    ]
    agent, relay = Agent(lab, ntfy.localised(config)), Relay(lab, ntfy.url)
    agent.enable(relay.url, relay.token)
    agent.wait_until("Active")
    relay.publish("From the relay")
    broker.await_event("From the relay")

    hints = agent.stored().enrolment.endpoint.rpartition("/")[2].partition("?")[0]
    strangers = (ntfy.messages, hints), (ntfy.messages, "alerts"), (ntfy.publish, "alerts", "x")
    for attempt, *arguments in (*strangers, (ntfy.publish, "any-other", "x")):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            attempt(*arguments)

    wait_for(lambda: agent.stored().bookmarks, "the subscription")
    agent.kill()
    ntfy.publish("alerts", "Kept", Authorization=f"Bearer {writer}")
    wait_for(lambda: b"Kept" in b"".join(f.read_bytes() for f in lab.root.glob("cache.db*")))
    ntfy.process.terminate()
    ntfy.process.wait()
    ntfy.start()
    agent.start()
    broker.await_event("Kept")
