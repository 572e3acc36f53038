"""The relay's rules on a real store, with no server, and a clock that the test moves."""

import secrets
import time

from k230_notifications.push import api, hint, webpush
from k230_notifications.push.relay.formats import drafts
from k230_notifications.push.relay.model import UPDATED, Device, Grant, Scope, Subscription
from k230_notifications.push.relay.rules import answers, publishing, reading, registrations, users

PRIVATE_KEY, AUTH = webpush.new_private_key(), webpush.new_auth_secret()


class Rules:
    def __init__(self, runner, store):
        self.run = runner.run
        self.store = store
        self.now = time.time()
        self.owners = {}  # by device
        self.owner = self.add_user("owner")

    def apply(self, rule, *arguments, **options):
        async def in_a_transaction():
            async with self.store.writing(bulk=True) as tx:
                return await rule(tx, *arguments, **options)

        return self.run(in_a_transaction())

    def add_user(self, name, sessions=None):
        token = self.apply(users.add, name, "default", Grant(sessions and frozenset(sessions)))
        return self.apply(users.authenticate, token, "default")

    def register(self, user=None, after=None):
        """Returns the device and the answer to its challenge."""
        device = Device("default", secrets.token_hex(8))
        self.owners[device] = user = user or self.owner
        scope = Scope(frozenset(hint.EVENT_KINDS), None)
        keys = webpush.public_key(PRIVATE_KEY), AUTH
        wanted = Subscription("https://push.example/a", *keys, secrets.token_hex(8), 1, scope)
        options = {"after": after, "most_devices": 1000, "now": self.now}
        self.apply(registrations.register, user, device, wanted, **options)
        plain = webpush.decrypt(self.entry(device).challenge, PRIVATE_KEY, AUTH)
        return device, hint.Hint.decode(plain).challenge

    def enrol(self, user=None, after=None):
        device, answer = self.register(user, after)
        self.apply(registrations.confirm, self.owners[device], device, 1, answer, self.now)
        return device

    def entry(self, device):
        return self.apply(lambda tx: tx.outbox.entry(device))

    def publish(self, title="", *, user=None, **fields):
        return self.publish_draft(drafts.draft({"title": title, **fields}), user).event

    def publish_draft(self, draft, user=None):
        return self.apply(publishing.publish, user or self.owner, draft, self.now)

    def page(self, device, after=0, limit=api.LARGEST_PAGE_EVENTS):
        feed = self.apply(reading.device_feed, self.owners[device], device, 1)
        start = max(after, feed.first_cursor)
        return self.apply(reading.page, feed.reader, start, limit, self.now)

    def answer(self, device, question, **given):
        given["event_id"] = question.event_id
        return self.apply(answers.answer, self.owners[device], device, given, self.now)

    def dismiss(self, device, *events):
        ids = [event.event_id for event in events]
        self.apply(answers.dismiss, self.owners[device], device, ids, self.now)

    def outcome(self, question, user=None):
        return self.apply(answers.outcome, user or self.owner, question.event_id, self.now)

    def sweep(self):
        self.run(self.store.sweep(int(self.now)))


class Screen:
    """The cards of a device that follows its feed."""

    def __init__(self, rules, user=None):
        self.rules = rules
        self.device = rules.enrol(user)
        self.cursor = 0
        self.cards = {}
        self.shown = []  # every title that was ever on it

    def titles(self):
        page = self.rules.page(self.device, self.cursor)
        self.cursor = page.next_cursor
        for event in page.events:
            if event.reason == UPDATED:
                continue
            for event_id in event.withdraws:
                self.cards.pop(event_id, None)
            if event.kind != hint.INPUT_RESOLVED:
                self.cards[event.card_id or event.event_id] = event.content.title
                self.shown.append(event.content.title)
        return list(self.cards.values())
