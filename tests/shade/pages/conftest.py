"""Runs the shade's pages with no window. Requests to other programs are recorded, not sent."""

from datetime import datetime

import pytest

from k230_notifications.shade.model import rows
from k230_notifications.shade.model.intents import Intent, Verb
from k230_notifications.shade.pages.home import HomePage
from k230_notifications.shade.pages.stack import PageStack
from tests.shade.samples import state


class Pages:
    def __init__(self):
        self.now = datetime(2026, 12, 31, 15, 20)
        self.sent = []  # each request's name and the fields that it set
        self.copied = None
        self._callbacks = []
        self.stack = PageStack(self, {})
        self.home = HomePage(self.stack)
        self.stack.open(self.home)
        self.hear()

    def hear(self, *events, **fields):
        self.stack.heard(state(*events, **fields))

    def answer(self, reply=None):
        """Give `reply` to the oldest unanswered request."""
        self._callbacks.pop(0)[0](reply)

    def refuse(self, error):
        self._callbacks.pop(0)[1](error)

    def rows(self, kind=object):
        return [row for row in self.stack.page.rows(self.now) if isinstance(row, kind)]

    def keys(self, kind=object):
        return [row.key for row in self.rows(kind)]

    def perform(self, *intent):
        self.home.perform(Intent(*intent))

    def tap(self, label):
        self.stack.page.rows_shown()
        intent = next(intent for name, intent in self._targets() if name == label)
        assert intent.verb == Verb.CALL
        self.stack.menu = None
        intent.subject(*intent.detail)

    def intents(self):
        return [intent for _, intent in self._targets()]

    def _targets(self):
        menu = self.stack.menu
        buttons = list(menu.options if menu else self.stack.page.buttons(self.now))
        for row in () if menu else self.rows():
            match row:
                case rows.Buttons():
                    buttons += row.buttons
                case rows.Grid():
                    buttons += [cell.button for cell in row.cells if cell]
                case rows.Item():
                    yield row.title, row.tap
                    buttons += [row.button] if row.button else []
                case rows.Switch():
                    yield row.label, row.flip
        yield from ((button.label, button.intent) for button in buttons)

    # The methods that pages call: see `Host` in pages/stack.py

    def ask_broker(self, call, done, failed):
        self.sent.append((call[0], {k: v for k, v in call[1].items() if v is not None}))
        self._callbacks.append((done, failed))

    def ask_triggers(self, command, done, failed):
        fields = dict(command)
        self.ask_broker((fields.pop("command"), fields), done, failed)

    def activation_token(self, then):
        then(None)

    def copy(self, text):
        self.copied = text

    def changed(self):
        pass

    def close(self):
        pass


@pytest.fixture
def pages():
    return Pages()
