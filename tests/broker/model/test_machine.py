"""Random lives of a device, with the real files, and the invariants checked after each step."""

import json
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from k230_notifications.broker.model.events import Reason
from k230_notifications.broker.model.rules import Config, Effects, Rule
from k230_notifications.broker.model.windows import Windows
from k230_notifications.broker.socket.requests import read_request
from k230_notifications.broker.socket.sending import parse_emit
from k230_notifications.wire import messages
from k230_notifications.wire.errors import Refused
from k230_notifications.wire.framing import encode
from tests.broker.model.world import MAIL, ROOT, STRANGER, StoredWorld, app
from tools.lab.shell import checked_history, checked_reply

SECRET, UNSTORABLE = "s3cr3t", "n0t-0n-d1sk"
POWER_CUT_SECONDS = 20
ROOM_IN_EARLIER = 90  # small, so that even a short run overflows Earlier

senders = st.sampled_from([ROOT, MAIL, STRANGER, app("Chat"), app('"' * 200, "/bin/other")])
texts = st.text(max_size=30) | st.builds(
    str.__mul__,
    st.sampled_from(['"', "\\", "é", "界", "👩‍👩‍👧", "\n", "\x1b", "a\u0301"]),
    st.integers(1, 300),
)
requests = st.fixed_dictionaries(
    {"summary": texts.map(SECRET.__add__)},
    optional={
        "body": texts.map(SECRET.__add__),
        "tag": st.sampled_from(["a", "b", "c"]),
        "category": st.sampled_from(["im", "alarm", "spam"]),
        "priority": st.sampled_from(["ordinary", "important", "critical", "critical", "loud"]),
        "urgency": st.sampled_from(["low", "normal", "critical"]),
        "private": st.booleans(),
        "transient": st.booleans(),
        "ongoing": st.booleans(),
        "durable": st.booleans(),
        "ttl": st.sampled_from([1, 1, 30, 7200, 0]),
        "progress": st.integers(0, 101),
        "actions": st.lists(texts, max_size=8),
    },
)
DAY = 86400


@dataclass
class Text:
    """The test's own account of one accepted text."""

    event_id: int
    identity: str
    tag: str | None
    progress: int | None
    read: bool = False  # the broker is allowed to count the text as read
    in_memory: bool = False  # the text need not be on disk, so a reboot may lose it
    seen_in_history: float = 0.0  # when the text was last in history, on the test's clock


class BrokerMachine(RuleBasedStateMachine):
    """Each accepted text has a summary of its own, and stays in `texts` until it may be gone."""

    def __init__(self):
        super().__init__()
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr("k230_notifications.broker.model.earlier.EARLIER", ROOM_IN_EARLIER)
        self.folder = tempfile.TemporaryDirectory(dir="/dev/shm")  # where fsync is free
        config = Config(rules=(Rule(Effects(block=True), category="spam"),))
        self.world = StoredWorld(Path(self.folder.name), config)
        self.texts = {}
        self.erased = set()
        self.public = set()
        self.clock = self.sent = self.last_id = self.dropped = 0

    def teardown(self):
        self.world.store.close()
        self.folder.cleanup()
        self.patch.undo()

    @property
    def events(self):
        return self.world.model.history.events

    def any_event(self, data):
        return self.events[data.draw(st.sampled_from(sorted(self.events)))]

    def mark(self, summary, **marks):
        if summary in self.texts:  # a placeholder for text lost in a reboot is not in `texts`
            vars(self.texts[summary]).update(marks)

    def erase(self, summaries):
        for summary in list(summaries):
            if self.texts.pop(summary, None):
                self.erased.add(summary)

    @rule(sender=senders, fields=requests, copies=st.sampled_from([1, 1, 1, 5, 70]))
    def emit(self, sender, fields, copies):
        for _ in range(copies):
            self.sent += 1
            secret = fields.get("private") or fields.get("transient")
            summary = f"{self.sent} {UNSTORABLE if secret else ''}{fields['summary']}"
            self.emit_one(sender, fields | {"summary": summary})

    @rule(sender=senders)
    def flood(self, sender):
        self.emit(sender, {"summary": SECRET}, 64 + ROOM_IN_EARLIER + 5)

    def emit_one(self, sender, fields):
        model, before = self.world.model, dict(self.events)
        entry = model.earlier.tagged(sender.identity, fields.get("tag"))
        old = model.history.tagged(sender.identity, fields.get("tag"))
        old = old or (entry and model.earlier.text(entry))
        try:
            message = parse_emit(read_request(encode(fields)).shaped(messages.Emit))
            event_id = model.accept(sender, message, self.world.now)
        except Refused as refusal:
            checked_reply(encode(refusal.reply()))
            assert self.events == before
            if refusal.code == "history-full":
                assert sum(event.message.ongoing for event in before.values()) >= 64
            return
        self.world.settle()
        if event_id in before:
            assert before[event_id].sender.identity == sender.identity
        else:
            assert event_id > self.last_id
            self.last_id = event_id
        assert not any(before[i].message.ongoing for i in before.keys() - self.events - {event_id})

        progress = None if sender is STRANGER else fields.get("progress")
        if old and (replaced := self.texts.get(old.message.summary)):
            self.mark(old.message.summary, read=True, in_memory=True)
            if None not in (replaced.progress, progress) and replaced.progress != progress:
                self.erase([old.message.summary])  # a new progress value overwrites the text
        is_level = bool(fields.get("transient")) and progress is not None
        marks = {"read": is_level, "in_memory": UNSTORABLE in message.summary}
        text = Text(event_id, sender.identity, fields.get("tag"), progress, **marks)
        self.texts[message.summary], text.seen_in_history = text, self.clock
        if fields.get("category") == "spam":
            self.erase([message.summary])
        self.public.discard(event_id)
        if sender.source.verified and fields.get("private") is False:
            self.public.add(event_id)

    @rule(chance=st.randoms(use_true_random=True))
    def the_shade_says_at_random_what_was_read(self, chance):
        for row in self.rows():
            if chance.random() < 0.3:
                self.world.read(row["id"])
                if self.world.reading.can_see():
                    self.mark(row["summary"], read=True)

    @precondition(lambda self: self.events)
    @rule(data=st.data(), seconds=st.sampled_from([60, 7200]))
    def snooze(self, data, seconds):
        if not (event := self.any_event(data)).message.ongoing:
            self.world.reading.snooze(event.id, seconds, self.world.now)

    @precondition(lambda self: self.events)
    @rule(data=st.data())
    def dismiss(self, data):
        event = self.any_event(data)
        try:
            self.world.reading.dismiss(event.id, self.world.now)
        except Refused as refusal:
            assert refusal.code == "critical-retained"
        else:
            self.mark(event.message.summary, read=True, in_memory=True)
        assert (event.id in self.events) == event.message.ongoing

    @rule()
    def dismiss_all(self):
        shown = self.world.state()["events"]
        ongoing = [event["id"] for event in shown if event["ongoing"]]
        assert self.world.reading.dismiss_all(self.world.now) == len(ongoing)
        assert self.world.ids() == ongoing
        for event in shown:
            if not event["ongoing"]:
                self.mark(event["summary"], read=True, in_memory=True)

    @precondition(lambda self: self.events)
    @rule(data=st.data())
    def its_app_closes_it(self, data):
        event = self.any_event(data)
        self.world.model.close(event, Reason.WITHDRAWN, self.world.now)
        self.mark(event.message.summary, read=True, in_memory=True)

    @precondition(lambda self: self.events)
    @rule(data=st.data())
    def withdraw(self, data):
        event = self.any_event(data)
        if event.sender.source.verified and not event.detached:
            assert self.world.model.withdraw(event.sender.identity, event.id, self.world.now)
            self.erase(each for each, text in self.texts.items() if text.event_id == event.id)

    @rule()
    def withdraw_all(self):
        self.world.model.withdraw_all("mail", lambda _: True, self.world.now, everything=True)
        self.erase(each for each, text in self.texts.items() if text.identity == "mail")

    @precondition(lambda self: len(self.world.model.earlier))
    @rule(data=st.data())
    def restore(self, data):
        entry = data.draw(st.sampled_from(self.world.entries()))
        self.world.reading.restore(self.world.now, entry["id"])
        marks = {"event_id": entry["id"], "read": True, "seen_in_history": self.clock}
        self.mark(entry["summary"], **marks)
        event = self.events[entry["id"]]
        is_public = event.sender.source.verified and event.message.private is False
        (self.public.add if is_public else self.public.discard)(event.id)

    @rule()
    def clear(self):
        self.erase(self.world.earlier())
        self.world.reading.clear(list(self.world.model.earlier))

    @rule(seconds=st.sampled_from([0.5, 5, 60, 3600, DAY / 2, 4 * DAY]), asleep=st.booleans())
    def time_passes(self, seconds, asleep):
        self.world.wait(seconds, asleep=asleep)
        self.clock += seconds

    @rule(seconds=st.sampled_from([-86400, 86400]))
    def the_clock_is_set(self, seconds):
        self.world.now = self.world.now._replace(wall=self.world.now.wall + seconds)

    @rule(on=st.booleans())
    def do_not_disturb(self, on):
        self.world.silence() if on else self.world.unsilence()
        self.world.store.save_controls(self.world.model.controls)

    @rule(lit=st.booleans())
    def screen(self, lit):
        self.world.set_dark(not lit)

    @rule(locked=st.booleans())
    def lock(self, locked):
        reading = self.world.reading
        reading.leave("lock", 1e9, self.world.now) if locked else reading.come_back(None)

    @rule()
    def crash(self):
        def seen():
            state = self.world.state() | {"earlier_revision": 0}
            return state, self.world.entries(), self.world.model.history.notices

        self.world.settle()
        before = seen()
        self.world.crash()
        assert seen() == before

    @rule(cleanly=st.booleans(), wall=st.sampled_from([None, 0.0]))
    def reboot(self, cleanly, wall):
        while not cleanly and self.world.store.due < math.inf:
            # A power cut may lose the latest changes, so wait until they are saved.
            self.time_passes(POWER_CUT_SECONDS, asleep=False)
        self.every_text_can_be_found_or_is_accounted_for()
        self.world.reboot(cleanly=cleanly, wall=wall)
        self.clock += 30
        found = {row["summary"] for row in self.rows()}
        self.texts = {s: t for s, t in self.texts.items() if s in found or not t.in_memory}
        self.public &= {text.event_id for text in self.texts.values()}
        self.last_id = max([0, *(row["id"] for row in self.rows())])  # higher ids may be reused

    def rows(self):
        state = self.world.state()
        return state["events"] + state["snoozed"] + self.world.entries()

    @invariant()
    def every_text_can_be_found_or_is_accounted_for(self):
        """A text that vanished without being erased has aged out, or was counted as dropped."""
        self.world.settle()
        rows = self.rows()
        found = [row["summary"] for row in rows if row["source_id"]]
        assert len(found) == len(set(found)) and len(rows) == len({row["id"] for row in rows})
        assert not self.erased.intersection(found)
        uncounted, dropped = 0, self.world.state()["dropped"]
        for summary in self.texts.keys() - found:
            text = self.texts.pop(summary)
            uncounted += not (text.read and self.clock - text.seen_in_history >= DAY)
        assert uncounted <= dropped - self.dropped
        self.dropped = dropped
        for event in self.events.values():
            self.mark(event.message.summary, seen_in_history=self.clock)
        for row in rows:
            text = self.texts.get(row["summary"])
            assert not text or text.read or row["unread"]

    @invariant()
    def private_text_stays_off_the_disk(self):
        assert UNSTORABLE.encode() not in self.world.on_disk()

    @invariant()
    def the_boards_shell_accepts_the_reply(self):
        line = self.world.views.history(Windows(), self.world.now, missed_row=True)
        reply = checked_history(line, clock_is_right=not self.world.boots)
        if any(not event["dismissible"] for event in reply["events"]):
            assert reply["preview"] is not None

    @invariant()
    def banners_keep_secrets_and_respect_silence(self):
        state = self.world.state()
        for preview in filter(None, (*state["banners"], state["behind"])):
            assert (SECRET in json.dumps(preview)) == (preview["id"] in self.public)
            assert preview["breakthrough"] or not state["dnd"]["active"]

    @invariant()
    def only_verified_senders_have_authority(self):
        for event in self.world.state()["events"]:
            if not event["verified"] and event["source_id"]:
                assert event["dismissible"] and event["priority"] != "critical"
            if event["source_id"] == "unknown":
                assert event["priority"] == "ordinary" and not (event["icon"] or event["actions"])


TestBrokerMachine = pytest.mark.timeout(600)(BrokerMachine.TestCase)
# Shrinking a failure would outlast the test's time limit.
TestBrokerMachine.settings = settings(
    max_examples=20, stateful_step_count=40, phases=[Phase.generate]
)
