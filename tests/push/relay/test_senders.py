"""Existing tools, such as ntfy and Apprise, can publish given only an address and a token."""

import base64
import json
import urllib.error

import pytest

from k230_notifications.push import api
from k230_notifications.push.relay import limits
from k230_notifications.push.relay.http.publishers import ALERTS
from tools.lab import wait_for
from tools.lab.docs import blocks
from tools.lab.ntfy import Ntfy, free_port
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) + b"\r\n\r\r\n--"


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
    taken = curl(relay, "-u", f":{relay.token}", "-d", "title=x", "-d", "colour=red")
    assert (json.loads(taken.stdout)["ignored"], last(device, "title")) == (["colour"], ("x",))
    picture = lab.write("door.png", PNG)
    for options in (
        ["-H", "Title: Door", "-H", "Priority: high", "--data-binary", f"@{picture}"],
        ["-F", "title=Door", "-F", "priority=4", "-F", f"picture=@{picture}"],
    ):
        event_id = json.loads(curl(relay, "-u", f":{relay.token}", *options).stdout)["event_id"]
        assert (*last(device, "title", "priority"), relay.picture(event_id)) == ("Door", 4, PNG)


def test_long_text_is_cut_between_characters(relay, device):
    relay.publish("é" * 200, "語" * 100_000)
    title, body = last(device, "title", "body")
    assert (title, body) == ("é" * 126 + "…", "語" * 681 + "…")
    relay.command("publish", "Log", "-", input="x" * 100_000)
    assert last(device, "body") == ("x" * 2045 + "…",)
    assert curl(relay, "-u", f":{relay.token}", "-d", "word " * 100).returncode == 0
    assert last(device, "body") == (("word " * 100).strip(),)
    big = relay.lab.write("big", "x" * (limits.PUBLISHED_BYTES + 1))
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
    for size in (len(PNG), 1_400_000, api.PICTURE_BYTES):
        picture = lab.write("door.png", PNG.ljust(size))
        assert publish("--file", picture, "--title", "Doorbell", topic)[1:3] == ("Doorbell", "")
        assert last(device, "picture") == ({"type": "image/png", "size": size},)
        assert relay.picture(*last(device, "event_id")) == picture.read_bytes()
    for size in (api.PICTURE_BYTES + 1, 20_000_000):
        assert publish("--file", lab.write("huge.png", PNG.ljust(size)), topic, "Ding")[1] == "Ding"
        assert last(device, "picture") == (None,)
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
    assert (withdrawal["updated"], card["card_id"]) == (True, first["id"])
    relay.request("DELETE", "/jobs/copy")
    assert (last(device, "withdraws"), cards(device)) == (([card["event_id"], first["id"]],), [])


def test_the_id_in_a_reply_names_its_message(relay, device):
    first = relay.request("POST", "/jobs", b"One").json["id"]
    relay.request("POST", f"/elsewhere/{first}", b"Apart")
    second = relay.request("POST", f"/jobs/{first}", b"Two").json["id"]
    relay.request("POST", f"/jobs/{second}", b"Three")
    assert [(c["title"], c.get("card_id")) for c in cards(device)] == [
        ("Apart", None),
        ("Three", first),
    ]
    plain = relay.request("POST", "/jobs", b"Four").json["id"]
    for each in (first, plain):
        relay.request("DELETE", f"/jobs/{each}")
    assert [card["title"] for card in cards(device)] == ["Apart"]


VIEWS = 'view, Open it, https://a.example/?a=b, clear=true; action=view, label="a, b; c", url=https://b.example'
HTTP_ACTION = 'http, Close, https://c.example, body=\'{"a": "b;c"}\''
JSON_VIEW = {"action": "view", "label": "Open", "url": "https://a.example/"}
AS_NTFY = [
    ("/t", b"Text", {"Title": "Há três anos"}),  # Python sends this header in Latin-1
    ("/t", b"Text", {"Title": "Há três anos".encode(), "X-Priority": "URGENT"}),
    ("/t", b"Text", {"t": "Short", "X-Title": "Long", "Message": "Overruled"}),
    ("/t?title=Query&m=one%5Cntwo&click=https://a.example/&unknown=1", b"", {}),
    ("/t", b"Text", {"Title": "Buttons", "Actions": f"{HTTP_ACTION}; {VIEWS}"}),
    ("/t", b"Text", {"Title": "Buttons", "Actions": json.dumps([JSON_VIEW])}),
    ("/t", b"Text", {"Title": "{{.t}}", "Template": "no", "Icon": "https://a.example/i.png"}),
    ("/t", b'{"message": "Any other JSON", "level": 1}', {"Title": "Log"}),
    ("/t", b"Text", {"Priority": "9"}),
    ("/", b'{"topic": "t", "Title": "Go", "Message": "Disk full", "priority": 0, "x": 1}', {}),
    (
        "/",
        json.dumps({"topic": "t", "title": "A", "message": "B", "actions": [JSON_VIEW]}).encode(),
        {},
    ),
    ("/", b'{"message": "No topic"}', {}),
]


def test_the_same_requests_give_what_the_real_ntfy_gives(lab, relay, device):
    ntfy = Ntfy(lab)
    for path, body, headers in AS_NTFY:
        ours = relay.request("POST", path, body, headers=headers)
        try:
            theirs = ntfy.publish(path[1:], body, **headers)
        except urllib.error.HTTPError as refusal:
            assert (refusal.code, ours.status) == (400, 422), (path, body, headers)
            continue
        views = [each for each in theirs.get("actions", []) if each["action"] == "view"]
        links = [{"url": each["url"], "label": each["label"]} for each in views]
        assert last(device, "session_id", "title", "body", "priority", "links") == (
            *(theirs.get(name) for name in ("topic", "title", "message", "priority")),
            links or None,
        )
        assert last(device, "link") == (theirs.get("click", links[0]["url"] if links else None),)


@pytest.mark.parametrize(
    ("address", "session", "priority"),
    [
        ("gotify://{host}/{token}?priority=high", "default", 4),
        ("json://me:{token}@{host}" + api.EVENTS + "?-session_id=a", "a", None),
        ("form://me:{token}@{host}" + api.EVENTS, "default", None),
        ("ntfy://me:{token}@{host}/home?priority=low", "home", 2),
    ],
)
def test_apprise(lab, relay, device, address, session, priority):
    url = address.format(host=relay.url.removeprefix("http://"), token=relay.token)
    lab.run("apprise", "--title", "Olá", "--body", "From Apprise", url)
    wanted = ("Olá", "From Apprise", session, priority)
    assert last(device, "title", "body", "session_id", "priority") == wanted
    if address.startswith(("json", "ntfy")):  # Apprise 1.2 fails to attach a file to a form
        lab.run("apprise", "-t", "Door", "-b", "Ding", "--attach", lab.write("a.png", PNG), url)
        assert last(device, "title", "body") == ("Door", "Ding")
        assert relay.picture(*last(device, "event_id")) == PNG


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
    report("Load")  # a new alert makes Alertmanager resend the whole group
    await_titles("Disk is full", "Load")
    assert cards(device)[0] == first
    report(*disk, "--start=2020-01-01T00:00:00Z", "--end=2020-01-01T00:01:00Z")
    await_titles("Load")
    assert last(device, "withdraws", "resolved") == ([first["event_id"]], True)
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
    first, updates, _ = blocks("docs/publishing.md", "sh")
    script = (first + updates).replace("https://", "http://").replace("gotifys:", "gotify:")
    script = script.replace("relay.example.org", relay.url.removeprefix("http://"))
    lab.write("door.png", PNG)
    lab.run("bash", "-ec", script, env={"TOKEN": relay.token}, cwd=lab.root)
    assert [(card["session_id"], card["title"], "picture" in card) for card in cards(device)] == [
        ("backups", "Backup finished", False),
        ("home", "Doorbell", True),
        ("ci", "Build", False),
        ("default", "Door", False),
    ]
    assert len(last(device, "withdraws")[0]) == 2


def test_the_requests_of_the_tools_in_the_manuals_table(relay, device):
    basic = {"Authorization": f"Basic {base64.b64encode(f':{relay.token}'.encode()).decode()}"}
    view = {"action": "view", "label": "Open NAS", "url": "https://nas.example/"}
    kuma = {"topic": "uptime", "title": "NAS", "message": "Down", "priority": 5, "actions": [view]}
    markdown = {"client::display": {"contentType": "text/markdown"}}
    proxmox = {"title": "vzdump", "message": "```\nOK\n```", "priority": 1, "extras": markdown}
    shoutrrr = basic | {"Title": "Updates", "Priority": "Default", "Firebase": "no"}
    for path, body, headers, expected in [
        ("/home", {"message": "Open", "title": "Door"}, basic, ("home", "Door", "Open")),
        ("/", kuma, {}, ("uptime", "NAS", "Down")),
        ("/message", proxmox, {"X-Gotify-Key": relay.token}, ("default", "vzdump", "OK")),
        ("/watchtower", b"Found 1", shoutrrr, ("watchtower", "Updates", "Found 1")),
        (api.EVENTS, {"text": "Deployed", "username": "ci"}, {}, ("default", "Deployed", "")),
    ]:
        assert relay.request("POST", path, body, headers=headers).status == 200
        assert last(device, "session_id", "title", "body") == expected
