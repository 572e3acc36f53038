"""Random histories of requests, with the invariants checked after each."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from k230_notifications.broker.model.events import Closed
from k230_notifications.broker.model.windows import Windows
from k230_notifications.broker.socket.requests import Request, parse_emit
from k230_notifications.broker.storage.journal import Journal
from k230_notifications.wire.errors import Refused
from k230_notifications.wire.framing import encode
from tests.broker.model.world import MAIL, ROOT, STRANGER, World, app
from tests.lab.shell import checked_history, checked_reply

SECRET = "s3cr3t"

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
        "priority": st.sampled_from(["ordinary", "important", "critical", "critical", "loud"]),
        "private": st.booleans(),
        "ongoing": st.booleans(),
        "ttl": st.sampled_from([1, 30, 7200, 0]),
        "progress": st.integers(0, 101),
        "actions": st.lists(texts, max_size=8),
    },
)


class BrokerMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.journal = Journal(Path(self.folder.name, "journal"), "boot")
        self.world = World(history=self.journal.history)
        self.issued = []
        self.closings = Counter()
        self.public = set()

    def teardown(self):
        self.journal.close()
        self.folder.cleanup()

    @property
    def events(self):
        return self.world.model.history.events

    @rule(sender=senders, fields=requests, copies=st.sampled_from([1, 1, 1, 5, 70]))
    def emit(self, sender, fields, copies):
        for _ in range(copies):
            before = dict(self.events)
            try:
                message = parse_emit(Request(encode(fields))).message
                event_id = self.world.model.accept(sender, message, self.world.now)
            except Refused as refusal:
                checked_reply(encode(refusal.reply()))
                assert self.events == before
                if refusal.code == "history-full":
                    assert [event.message.ongoing for event in before.values()] == [True] * 64
                return
            if event_id in before:
                assert before[event_id].sender.owner == sender.owner
            else:
                assert event_id not in self.issued
                self.issued.append(event_id)
            assert event_id in self.events
            assert not any(before[gone].message.ongoing for gone in before.keys() - self.events)
            self.public.discard(event_id)
            if sender.source.verified and fields.get("private") is False:
                self.public.add(event_id)

    @precondition(lambda self: self.issued)
    @rule(data=st.data())
    def dismiss(self, data):
        event_id = data.draw(st.sampled_from(self.issued))
        event = self.events.get(event_id)
        try:
            self.world.model.dismiss(event_id)
        except Refused as refusal:
            assert refusal.code == ("critical-retained" if event else "event-gone")
        assert (event_id in self.events) == bool(event and event.message.ongoing)

    @rule()
    def dismiss_all(self):
        ongoing = {event.id for event in self.events.values() if event.message.ongoing}
        assert self.world.model.dismiss_all() == len(ongoing)
        assert self.events.keys() == ongoing

    @rule(seconds=st.sampled_from([0.5, 4.9, 5, 60, 3600]), asleep=st.booleans())
    def time_passes(self, seconds, asleep):
        self.world.wait(seconds, asleep=asleep)

    @rule(on=st.booleans())
    def do_not_disturb(self, on):
        controls, wall = self.world.model.controls, self.world.now.wall
        self.world.model.controls = (controls.silenced if on else controls.unsilenced)(None, wall)

    @rule()
    def crash(self):
        before = self.world
        self.journal.close()
        self.journal = Journal(Path(self.folder.name, "journal"), "boot")
        self.world = World(history=self.journal.history)
        self.world.now, self.world.model.controls = before.now, before.model.controls
        assert self.world.state() == before.state()

    @invariant()
    def every_event_is_present_or_closed_once(self):
        changes = self.world.model.history.take_changes()
        self.journal.append(changes)
        self.closings.update(change.event.id for change in changes if isinstance(change, Closed))
        assert sorted([*self.events, *self.closings.elements()]) == self.issued

    @invariant()
    def the_boards_shell_accepts_the_reply(self):
        reply = checked_history(self.world.views.history(Windows(), self.world.now))
        if any(not event["dismissible"] for event in reply["events"]):
            assert reply["preview"] is not None

    @invariant()
    def banners_keep_secrets_and_respect_silence(self):
        state = self.world.state()
        for preview in filter(None, (state["preview"], state["behind"])):
            assert (SECRET in json.dumps(preview)) == (preview["id"] in self.public)
            assert preview["breakthrough"] or not state["dnd"]["active"]

    @invariant()
    def only_verified_senders_have_authority(self):
        for event in self.world.state()["events"]:
            if not event["verified"]:
                assert event["dismissible"] and event["priority"] != "critical"
            if event["source_id"] == "unknown":
                assert (event["priority"], event["icon"], event["actions"]) == (
                    "ordinary",
                    None,
                    [],
                )


TestBrokerMachine = BrokerMachine.TestCase
TestBrokerMachine.settings = settings(max_examples=80, stateful_step_count=40)
