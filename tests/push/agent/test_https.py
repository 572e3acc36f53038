"""The agent against the real ntfy's own TLS."""

from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy, free_port
from tools.lab.tls import self_signed


def test_it_listens_only_to_a_server_with_a_certificate_for_that_name(lab):
    certificate, key = map(str, self_signed(lab))
    port, broker = free_port(), Broker(lab)
    ntfy = Ntfy(lab, listen_https=f"127.0.0.1:{port}", cert_file=certificate, key_file=key)
    config = f"""
        [[topic]]
        url = "https://localhost:{port}/named"
        [[topic]]
        url = "https://127.0.0.1:{port}/misnamed"
    """
    agent = Agent(lab, config, env={"SSL_CERT_FILE": certificate})
    wait_for(lambda: "bad certificate" in agent.run("status", check=False).stdout, "the refusal")
    wait_for(lambda: agent.stored().bookmarks, "the subscription")
    ntfy.publish("misnamed", "Unheard")
    ntfy.publish("named", "Heard")
    broker.await_event("Heard")
    assert broker.summaries() == ["Heard"]
