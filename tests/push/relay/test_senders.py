"""The senders that people have, unchanged, with only an address and a token."""

import base64
import json

import pytest

from k230_notifications.push import api
from k230_notifications.push.relay.http.publishers import ALERTS
from tools.lab import wait_for
from tools.lab.docs import blocks
from tools.lab.ntfy import free_port
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber


def events(device):
    return device.feed().json["events"]


def cards(device):
    return [event for event in events(device) if event["kind"] != "input_resolved"]


def last(device, *names):
    return tuple(events(device)[-1].get(name) for name in names)


def curl(relay, *options, path=api.EVENTS):
    return relay.lab.run("curl", "--fail-with-body", *options, relay.url + path, check=False)


def test_curl(lab, relay, device):
    log = lab.write("build.log", "\ufeffline 1\r\nline 2\r\n")
    for options, title, body in [
        (["-d", "Backup done"], "Backup done", ""),
        (["-d", "100% & a=b\r\nsecond line"], "100% & a=b", "second line"),
        (["-d", "load=9"], "load=9", ""),
        (["-d", '{"title": "Olá", "body": "<b>"}'], "Olá", "<b>"),
        (["--json", '{"title": "\\u001b[31mRed\\u0007"}'], "Red\ufffd", ""),
        (["-d", "title=Disk", "-d", "message=R&D is 90% full"], "Disk", "R&D is 90% full"),
        (["--data-urlencode", "title=a&body=+é", "-d", "ttl=60"], "a&body=+é", ""),
        (["-F", "title=Olá", "-F", f"message=<{log}"], "Olá", "line 1\nline 2"),
        (["-H", "Content-Type: text/plain", "-d", "title=x"], "title=x", ""),
        (["--url-query", "title=Named", "-d", "one\ntwo"], "Named", "one\ntwo"),
    ]:
        assert curl(relay, "-u", f":{relay.token}", *options).returncode == 0, options
        assert last(device, "title", "body") == (title, body)
    refused = curl(relay, "-u", f":{relay.token}", "-d", "title=x", "-d", "colour=red")
    assert refused.returncode and "colour" in refused.stdout


def test_long_text_is_cut_between_characters(relay, device):
    relay.publish("é" * 200, "語" * 100_000)
    title, body = last(device, "title", "body")
    assert (title, body) == ("é" * 126 + "…", "語" * 681 + "…")
    relay.command("publish", "Log", "-", input="x" * 100_000)
    assert last(device, "body") == ("x" * 2045 + "…",)
    assert curl(relay, "-u", f":{relay.token}", "-d", "word " * 100).returncode == 0
    assert last(device, "body") == (("word " * 100).strip(),)
    big = relay.lab.write("big", "x" * (1024 * 1024 + 1))
    assert "too-large" in curl(relay, "-u", f":{relay.token}", "-d", f"@{big}").stdout


def test_each_way_to_give_a_token_works_and_none_is_logged(lab, relay, device):
    def ways(token):
        header = base64.urlsafe_b64encode(f"Bearer {token}".encode()).decode().rstrip("=")
        return [
            *(["-u", login] for login in (f"anyone:{token}", f":{token}", f"{token}:")),
            ["--anyauth", "-u", f"anyone:{token}"],
            ["-H", f"X-Gotify-Key: {token}"],
            *(["--url-query", query] for query in (f"token={token}", f"auth={header}")),
        ]

    assert [curl(relay, *way, "-d", "Hi").returncode for way in ways(relay.token)] == [0] * 7
    assert all("unauthenticated" in curl(relay, *way, "-d", "Hi").stdout for way in ways("k230_é"))
    broken = ["--url-query", f"token={relay.token}", "-H", "Content-Length: many", "-d", "Hi"]
    assert curl(relay, *broken).returncode
    assert len(events(device)) == 7 and "k230_" not in lab.log("relay")


def test_ntfys_own_command(lab, relay, device):
    def publish(*words):
        printed = lab.run("ntfy", "publish", "--token", relay.token, *words).stdout
        assert json.loads(printed)["id"] == last(device, "event_id")[0]
        return last(device, "session_id", "title", "body", "priority", "link")

    topic, link = f"{relay.url}/backups", "https://example.org/log"
    options = ["--title", "Olá", "-p", "high", "--tags", "warning,nas", "--click", link]
    assert publish(*options, topic, "Failed") == ("backups", "⚠️ Olá", "Failed\nTags: nas", 4, link)
    assert publish(topic, "a=b") == ("backups", "a=b", "", None, None)
    assert publish(topic)[1] == "triggered"
    assert publish("--file", lab.write("a.png", b"\x89\0"), topic, "A picture")[1] == "A picture"
    later = lab.run(
        "ntfy", "publish", "-u", f"me:{relay.token}", "--in=1h", topic, "x", check=False
    )
    assert later.returncode and "cannot delay" in later.stderr


def test_ntfys_other_forms(relay, device):
    headers = {"Title": "=?UTF-8?B?T2zDoQ==?=", "Priority": "u=1, i"}
    relay.request("PUT", "/a", b"Text", headers=headers)
    assert last(device, "title", "body", "priority") == ("Olá", "Text", None)
    relay.request("GET", "/a/trigger", m="one\\ntwo", p="min")
    assert last(device, "title", "body", "priority") == ("one", "two", 1)
    view = {"action": "view", "label": "Open", "url": "https://example.org/é"}
    relay.request("POST", "/", {"topic": "b", "message": "Down", "priority": 5, "actions": [view]})
    assert last(device, "session_id", "priority", "link") == ("b", 5, "https://example.org/%C3%A9")


def test_a_sequence_is_one_card_and_then_none(relay, device):
    first = relay.request("POST", "/jobs/copy", b"10%").json
    relay.request("POST", "/jobs", b"90%", headers={"X-Sequence-ID": "copy"})
    withdrawal, card = events(device)
    assert (withdrawal["withdraws"], card["title"]) == ([first["id"]], "90%")
    relay.request("DELETE", "/jobs/copy")
    assert (last(device, "withdraws"), cards(device)) == (([card["event_id"]],), [])


@pytest.mark.parametrize(
    ("address", "session", "priority"),
    [
        ("gotify://{host}/{token}?priority=high", "default", 4),
        ("ntfy://me:{token}@{host}/home?priority=low", "home", 2),
    ],
)
def test_apprise(lab, relay, device, address, session, priority):
    url = address.format(host=relay.url.removeprefix("http://"), token=relay.token)
    lab.run("apprise", "--title", "Olá", "--body", "From Apprise", url)
    wanted = ("Olá", "From Apprise", session, priority)
    assert last(device, "title", "body", "session_id", "priority") == wanted


def test_gotifys_form_goes_to_the_only_session_of_its_user(relay, device):
    token = relay.add_user("kuma", "--session", "uptime", "--only", "publish")
    form = ["-F", "title=Down", "-F", "message=No reply", "-F", "priority=10"]
    assert curl(relay, *form, path=f"/message?token={token}").returncode == 0
    assert last(device, "session_id", "body", "priority") == ("uptime", "No reply", 5)
    extras = {"client::notification": {"click": {"url": "https://example.org/"}}}
    relay.request("POST", "/message", {"message": "Up", "extras": extras})
    assert last(device, "title", "link") == ("Up", "https://example.org/")


def test_alertmanager_raises_a_card_for_each_alert_and_takes_it_back(lab, relay, device):
    [config] = blocks("docs/publishing.md", "yaml")
    config = config.replace("https://relay.example.org", relay.url)
    config = config.replace("/etc/alertmanager/relay-token", str(lab.write("token", relay.token)))
    config = config.replace("route:\n", "route:\n  group_wait: 0s\n  group_interval: 1s\n")
    address = f"127.0.0.1:{free_port()}"
    lab.spawn(
        "prometheus-alertmanager",
        f"--config.file={lab.write('alertmanager.yml', config)}",
        f"--storage.path={lab.root / 'alerts'}",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    )

    def report(name, *options):
        add = [
            "amtool",
            f"--alertmanager.url=http://{address}",
            "alert",
            "add",
            f"alertname={name}",
        ]
        wait_for(lambda: not lab.run(*add, *options, check=False).returncode, "Alertmanager")

    def await_titles(*titles):
        wait_for(lambda: [card["title"] for card in cards(device)] == [*titles], titles, 60)

    disk = ["Disk", "severity=critical", "--annotation=summary=Disk is full"]
    report(*disk)
    await_titles("Disk is full")
    [first] = cards(device)
    assert (first["priority"], first["body"]) == (5, "alertname=Disk, severity=critical")
    report("Load")  # which sends the whole group again
    await_titles("Disk is full", "Load")
    assert cards(device)[0] == first
    report(*disk, "--start=2020-01-01T00:00:00Z", "--end=2020-01-01T00:01:00Z")
    await_titles("Load")
    assert last(device, "withdraws") == ([first["event_id"]],)
    report(*disk)
    await_titles("Load", "Disk is full")


def test_grafanas_webhook(relay, service):
    device = Subscriber(relay, service).enrol(session_ids=["grafana"])

    def post(status, count=1, **group):
        alerts = [
            {
                "status": status,
                "labels": {"alertname": "Memory", "host": f"h{number}"},
                "annotations": {"description": "Above 90%", "__orgId__": "1"},
                "startsAt": "2026-10-12T09:51:03.157076+02:00",
                "generatorURL": "https://grafana.example.org/alerting/1/edit",
                "dashboardURL": "",
                "panelURL": "https://grafana.example.org/d/1?viewPanel=2",
                "values": {"B": 94.2},
            }
            for number in range(count)
        ]
        body = {"status": status, "orgId": 1, "alerts": alerts, "title": "[FIRING:1]", **group}
        return relay.request("POST", ALERTS, body, session_id="grafana").json["raised"]

    assert [post("firing"), post("firing")] == [1, 0]
    link = "https://grafana.example.org/d/1?viewPanel=2"
    assert last(device, "title", "body", "link") == ("Memory", "Above 90%\nhost=h0", link)
    assert [post("firing", 60), post("resolved", 60), post("resolved", 60)] == [59, 60, 0]
    assert post("firing", truncatedAlerts=7) == 2
    assert [card["title"] for card in cards(device)] == ["Memory", "7 more alerts"]
    for mistake in ({}, {"alerts": [1]}, {"alerts": [{"labels": {"a": 1}}]}):
        assert relay.request("POST", ALERTS, mistake).status == 422


def test_alerts_are_resolved_even_by_a_group_that_overfills_its_session(lab, service):
    relay = Relay(lab, service.url, options=["--events", "1"])
    device = Subscriber(relay, service).enrol()
    old, new = ({"labels": {"alertname": name}} for name in ("Old", "New"))
    relay.request("POST", ALERTS, {"alerts": [old]})
    reply = relay.request("POST", ALERTS, {"alerts": [new, old | {"status": "resolved"}]})
    assert (reply.json["error"], cards(device)) == ("full", [])


def test_the_manuals_commands(lab, relay, device):
    script = blocks("docs/publishing.md", "sh")[0].replace("https://", "http://")
    script = script.replace("relay.example.org", relay.url.removeprefix("http://"))
    lab.run("bash", "-ec", script.replace("gotifys:", "gotify:"), env={"TOKEN": relay.token})
    assert len(cards(device)) == 4
