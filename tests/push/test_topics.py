"""Following ntfy topics with no relay, against a real ntfy server."""

import shutil

import pytest

from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy
from tools.lab.proxy import Proxy


@pytest.fixture
def broker(lab):
    return Broker(lab)


def follow(lab, url, more=""):
    agent = Agent(lab, f'[[topic]]\nurl = "{url}/s3cret"\n{more}')
    wait_for(lambda: f"{url}/s3cret" in agent.stored().bookmarks, "the subscription")
    return agent


def test_messages_arrive_unverified_and_once_over_one_stream(lab, broker):
    ntfy = Ntfy(lab)
    with Proxy(ntfy.url) as proxy:
        agent = follow(lab, proxy.url, f'[[topic]]\nurl = "{proxy.url}/other"\nname = "System"')
        lab.run("curl", "-d", "hi", f"{ntfy.url}/s3cret")
        card = broker.await_event("hi")
        assert (card["source"], card["verified"]) == ("s3cret (unverified)", False)
        assert len(proxy.exchanges) == 1
        broker.dismiss_all()
        agent.kill()
        ntfy.publish("other", "Reboot now", Priority="5", Click="https://example.invalid/a")
        agent.start()
        card = broker.await_event("Reboot now")
        assert (card["source"], card["action_available"]) == ("Unknown app (unverified)", False)
        assert [link["url"] for link in card["links"]] == ["https://example.invalid/a"]
        ntfy.publish("s3cret", "last")
        broker.await_event("last")
        assert broker.summaries() == ["Reboot now", "last"]
        proxy.is_down = True
        proxy.cut()
        wait_for(lambda: agent.status()["topics"][0]["problem"], "the outage")
    told = agent.run("status").stdout + agent.run("status", "--json").stdout + agent.log()
    assert "s3cret" not in told + agent.run("check-config").stdout


def test_a_low_priority_has_no_banner_and_tags_are_shown(lab, broker):
    ntfy = Ntfy(lab)
    follow(lab, ntfy.url)
    for priority in "12":
        ntfy.publish("s3cret", f"Priority {priority}", Priority=priority)
        assert broker.await_event(f"Priority {priority}")["unread"]
        assert broker.history()["preview"] is None
    states = broker.watch(events=False)
    next(states)
    ntfy.publish("s3cret", "90% full", Title="Disk", Tags="warning,nas")
    assert next(state for state in states if state["count"] == 3)["preview"]
    assert broker.await_event("⚠️ Disk")["body"] == "90% full\nTags: nas"


@pytest.mark.skipif(not shutil.which("recent-ntfy"), reason="see scripts/install-recent-ntfy")
def test_a_sequence_is_one_card_until_it_is_cleared_or_deleted(lab, broker):
    ntfy = Ntfy(lab, program="recent-ntfy")
    follow(lab, ntfy.url)
    for path, method in (("s3cret/copy/clear", "PUT"), ("s3cret/copy", "DELETE")):
        for text in ("Copying", "Copied"):
            ntfy.publish("s3cret/copy", text)
            broker.await_event(text)
        assert broker.summaries() == ["Copied"]
        ntfy.publish(path, "", method)
        wait_for(lambda: broker.summaries() == [], "the card to go")
    assert broker.missed()["events"] == []


def test_a_backlog_is_all_readable_and_is_there_once_after_a_reboot(lab, broker):
    ntfy = Ntfy(lab)
    agent = follow(lab, ntfy.url)
    agent.kill()
    for number in range(120):
        ntfy.publish("s3cret", str(number))
    agent.start()
    broker.await_event("119")
    agent.stop()
    broker.reboot()
    agent.start()
    ntfy.publish("s3cret", "120")
    broker.await_event("120")
    assert sorted(int(e["summary"]) for e in broker.events() + broker.missed()["events"]) == [
        *range(121)
    ]


def test_an_agent_that_is_not_pinned_says_so_and_repeats_nothing(lab):
    broker, ntfy = Broker(lab, pins={}), Ntfy(lab)
    agent = follow(lab, ntfy.url)
    ntfy.publish("s3cret", "First")
    broker.dismiss(broker.await_event("First")["id"])
    wait_for(lambda: "pins" in (agent.status()["topics"][0]["problem"] or ""), "the advice")
    agent.stop()
    agent.start()
    ntfy.publish("s3cret", "Second")
    broker.await_event("Second")
    assert broker.summaries() == ["Second"]


def test_a_server_that_lost_its_cache_gives_one_card(lab, broker):
    ntfy = Ntfy(lab, cache_file="", keepalive_interval="5s")
    agent = follow(lab, ntfy.url)
    for title in ("Heard", "The first is saved by now"):
        ntfy.publish("s3cret", title)
        broker.await_event(title)
    agent.kill()
    ntfy.publish("s3cret", "Lost")
    ntfy.restart()
    agent.start()
    broker.await_event("Some messages may be lost")
    assert len(broker.events()) == 3


def test_a_topic_that_is_refused_does_not_silence_the_others(lab, broker):
    ntfy = Ntfy(lab, protected=True)
    lab.run("ntfy", "access", "--config", ntfy.config, "everyone", "s3cret", "read-write")
    agent = follow(lab, ntfy.url, f'[[topic]]\nurl = "{ntfy.url}/closed"')
    ntfy.publish("s3cret", "Heard")
    broker.await_event("Heard")
    wait_for(lambda: "needs a token" in agent.status()["topics"][1]["problem"], "the 403")


def test_markdown_and_view_actions_become_text_and_links_and_nothing_is_fetched(lab, broker):
    ntfy = Ntfy(lab)
    with Proxy(ntfy.url) as proxy:
        follow(lab, ntfy.url)
        text = "**Disk** is [full](https://example.invalid/disk)"
        view, bait = "view, Open, https://example.invalid/open", f"{proxy.url}/door.png"
        ntfy.publish("s3cret", text, Markdown="yes", Actions=view, Attach=bait)
        links = broker.await_event("Disk is full")["links"]
        assert [each["label"] for each in links] == ["Open", "door.png", "full"]
        ntfy.publish("s3cret", "**As typed**")
        broker.await_event("**As typed**")
        assert proxy.exchanges == []


def test_a_topic_is_not_ok_until_its_stream_is_open(lab, broker):
    with Proxy(Ntfy(lab).url) as proxy:
        hold = proxy.hold("GET")
        agent = Agent(lab, f'[[topic]]\nurl = "{proxy.url}/s3cret"')
        hold.reached()
        assert agent.status()["topics"][0]["problem"] == "connecting"
        hold.release()
        wait_for(lambda: agent.status()["topics"][0]["problem"] is None, "the stream")
