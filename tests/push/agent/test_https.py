"""The agent over TLS, served by ntfy itself or by nginx as a proxy."""

from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.nginx import PASS_WEBSOCKETS, Nginx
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


def test_messages_pass_nginx_and_its_buffering_and_aiohttp_is_never_imported(lab):
    broker, ntfy = Broker(lab), Ntfy(lab)
    nginx = Nginx(lab, ntfy.url, location=PASS_WEBSOCKETS)
    env = nginx.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    agent = Agent(lab, f'[[topic]]\nurl = "{nginx.url}/alerts"', env=env)
    wait_for(lambda: agent.stored().bookmarks, "the subscription")
    ntfy.publish("alerts", "Through nginx")
    broker.await_event("Through nginx")
    imported = {line.rpartition("|")[2].strip() for line in agent.log().splitlines()}
    assert "wsproto" in imported and not imported & {
        "aiohttp",
        "markdown_it",
        "dbus_fast",
        "decimal",
    }


def test_where_the_upgrade_is_refused_the_json_stream_serves(lab):
    broker, ntfy = Broker(lab), Ntfy(lab)
    nginx = Nginx(lab, ntfy.url, location="proxy_buffering off;")
    agent = Agent(lab, f'[[topic]]\nurl = "{nginx.url}/alerts"', env=nginx.env)
    wait_for(lambda: agent.stored().bookmarks, "the subscription")
    ntfy.publish("alerts", "As JSON")
    broker.await_event("As JSON")
    assert '/alerts/ws?since=none HTTP/1.1" 400' in (nginx.folder / "access.log").read_text()
