"""Random lives of a device, with the real files, and the invariants checked after each step."""

import json
import math
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from k230_notifications.broker.model.rules import Config, Effects, Rule
from k230_notifications.broker.model.windows import Windows
from k230_notifications.broker.socket.emit import parse_emit
from k230_notifications.broker.socket.requests import read_request
from k230_notifications.wire import messages
from k230_notifications.wire.errors import Refused
from k230_notifications.wire.framing import encode
from tests.broker.model.world import MAIL, ROOT, STRANGER, StoredWorld, app
from tools.lab.shell import checked_history, checked_reply

SECRET, UNSTORABLE = "s3cr3t", "n0t-0n-d1sk"
POWER_CUT_SECONDS = 20
ROOM_FOR_MISSED = 30  # so that short runs overflow it too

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
        "ttl": st.sampled_from([1, 1, 30, 7200, 0]),
        "progress": st.integers(0, 101),
        "actions": st.lists(texts, max_size=8),
    },
)


class BrokerMachine(RuleBasedStateMachine):
    """`owed` is the test's own account of what the owner has yet to read, with its summary."""

    def __init__(self):
        super().__init__()
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr("k230_notifications.broker.model.missed.MISSED", ROOM_FOR_MISSED)
        self.folder = tempfile.TemporaryDirectory(dir="/dev/shm")  # where fsync is free
        config = Config(rules=(Rule(Effects(block=True), category="spam"),))
        self.world = StoredWorld(Path(self.folder.name), config)
        self.issued = []
        self.owed = {}
        self.traces = set()
        self.ended = set()
        self.dropped = 0
        self.public = set()
        self.can_see = {"lit": True, "unlocked": True}
        self.sent = 0

    def teardown(self):
        self.world.store.close()
        self.folder.cleanup()
        self.patch.undo()

    @property
    def events(self):
        return self.world.model.history.events

    @rule(sender=senders, fields=requests, copies=st.sampled_from([1, 1, 1, 5, 70]))
    def emit(self, sender, fields, copies):
        for _ in range(copies):
            self.sent += 1
            secret = fields.get("private") or fields.get("transient")
            summary = f"{self.sent} {UNSTORABLE if secret else ''}{fields['summary']}"
            self.emit_one(sender, fields | {"summary": summary})

    @rule(sender=senders)
    def flood(self, sender):
        self.emit(sender, {"summary": SECRET}, 64 + ROOM_FOR_MISSED + 5)

    def emit_one(self, sender, fields):
        before = dict(self.events)
        missed = self.world.model.missed.tagged(sender.owner, fields.get("tag"))
        try:
            message = parse_emit(read_request(encode(fields)).shaped(messages.Emit)).message
            event_id = self.world.model.accept(sender, message, self.world.now)
        except Refused as refusal:
            checked_reply(encode(refusal.reply()))
            assert self.events == before
            if refusal.code == "history-full":
                assert [event.message.ongoing for event in before.values()] == [True] * 64
            return
        self.world.settle()
        if event_id in before:
            assert before[event_id].sender.owner == sender.owner
        else:
            assert event_id > max(self.issued[-1:], default=0)
            self.issued.append(event_id)
        assert not any(before[i].message.ongoing for i in before.keys() - self.events - {event_id})
        for account in (self.public, self.traces, self.ended):
            account.discard(event_id)
        self.owed.pop(event_id, None)
        if fields.get("category") == "spam":
            self.ended.add(event_id)
            return
        if missed:
            self.end([missed.id])
        if not message.level or sender is STRANGER:
            self.owed[event_id] = message.summary
        if sender.source.verified and fields.get("private") is False:
            self.public.add(event_id)

    @precondition(lambda self: self.events)
    @rule(data=st.data())
    def card_is_in_view(self, data):
        event_id = data.draw(st.sampled_from(sorted(self.events)))
        self.world.reading.shown([event_id])
        if all(self.can_see.values()) and not self.events[event_id].snoozed:
            self.owed.pop(event_id, None)

    @precondition(lambda self: self.events)
    @rule(data=st.data(), seconds=st.sampled_from([60, 7200]))
    def snooze(self, data, seconds):
        event = self.events[data.draw(st.sampled_from(sorted(self.events)))]
        if not event.message.ongoing:
            self.world.reading.snooze(event.id, seconds, self.world.now)
            self.owed[event.id] = event.message.summary

    @precondition(lambda self: self.issued)
    @rule(data=st.data())
    def dismiss(self, data):
        event_id = data.draw(st.sampled_from(self.issued))
        event = self.events.get(event_id)
        try:
            self.world.reading.dismiss(event_id, self.world.now)
        except Refused as refusal:
            assert refusal.code == ("critical-retained" if event else "event-gone")
        else:
            self.end([event_id])
        assert (event_id in self.events) == bool(event and event.message.ongoing)

    @precondition(lambda self: self.events)
    @rule(data=st.data())
    def withdraw(self, data):
        event = self.events[data.draw(st.sampled_from(sorted(self.events)))]
        assert self.world.model.withdraw_own(event.sender.owner, event.id, self.world.now)
        self.end([event.id])

    @rule()
    def dismiss_all(self):
        shown = self.world.state()["events"]
        ongoing = [event["id"] for event in shown if event["ongoing"]]
        assert self.world.reading.dismiss_all(self.world.now) == len(ongoing)
        assert self.world.ids() == ongoing
        self.end([event["id"] for event in shown if not event["ongoing"]])

    @rule()
    def clear_missed(self):
        self.end(self.world.missed())
        self.world.reading.clear_missed()
        self.dropped = 0

    def end(self, ids):
        self.ended.update(ids)
        for event_id in ids:
            self.owed.pop(event_id, None)

    @rule(seconds=st.sampled_from([0.5, 5, 60, 3600, 4 * 86400]), asleep=st.booleans())
    def time_passes(self, seconds, asleep):
        self.world.wait(seconds, asleep=asleep)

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
        self.can_see["lit"] = lit

    @rule(locked=st.booleans())
    def lock(self, locked):
        reading = self.world.reading
        reading.leave("lock", 1e9, self.world.now) if locked else reading.come_back(None)
        self.can_see["unlocked"] = not locked

    @rule()
    def crash(self):
        self.world.settle()
        before = self.world.state(), self.world.missed_rows()
        self.world.crash()
        assert (self.world.state(), self.world.missed_rows()) == before

    @rule(cleanly=st.booleans(), wall=st.sampled_from([None, 0.0]))
    def reboot(self, cleanly, wall):
        while not cleanly and self.world.store.schedule.due < math.inf:
            self.world.wait(POWER_CUT_SECONDS)  # which it may lose
        self.world.reboot(cleanly=cleanly, wall=wall)
        self.can_see = dict.fromkeys(self.can_see, True)
        self.traces |= {each for each, summary in self.owed.items() if UNSTORABLE in summary}
        self.public -= self.traces
        assert self.events.keys() <= self.owed.keys()
        self.issued = sorted([*self.events, *self.world.missed()])  # other ids may come again

    @invariant()
    def whatever_is_unread_can_be_read_or_was_counted(self):
        self.world.settle()
        unread = {each for each, event in self.events.items() if event.unread}
        missed = set(self.world.missed())
        assert not missed & self.events.keys()
        assert unread | missed <= self.owed.keys()
        assert not self.ended & self.events.keys()
        for event_id in self.owed.keys() - unread - missed:
            self.dropped += 1
            del self.owed[event_id]
        assert self.world.state()["dropped"] == self.dropped
        for row in self.world.state()["events"] + self.world.missed_rows():
            if row["id"] in self.owed.keys() - self.traces:
                assert row["summary"] == self.owed[row["id"]]

    @invariant()
    def private_text_stays_off_the_disk(self):
        assert UNSTORABLE.encode() not in self.world.on_disk()

    @invariant()
    def the_boards_shell_accepts_the_reply(self):
        line = self.world.views.history(Windows(), self.world.now)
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


TestBrokerMachine = BrokerMachine.TestCase
# Shrinking a failure would outlast the test's time limit.
TestBrokerMachine.settings = settings(
    max_examples=50, stateful_step_count=40, phases=[Phase.generate]
)
