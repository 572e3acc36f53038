"""The page on which a reply is typed.

It lists only the card that is being answered. So whatever arrives meanwhile, that card stays in
view, and no other can be mistaken for the recipient.
"""

from datetime import datetime

from ...base.language import _
from ...wire import operations
from ...wire.errors import BrokerError
from ...wire.messages import Card, State
from ..model.intents import Button, Intent, Verb
from ..model.rows import Row
from ..model.text_field import Drafts, TextField
from .card_list import CardList
from .stack import Page, PageStack, Toast

REPLY_BYTES = 1900  # it fits a request even if JSON doubles it


class ReplyPage(Page):
    field: TextField
    follows_end = True

    def __init__(self, stack: PageStack, cards: CardList, event: Card, drafts: Drafts) -> None:
        super().__init__(stack)
        self._cards, self._drafts = cards, drafts
        self._sending = False
        self._messages = cards.conversation(event) or (event,)
        snoozed = stack.state.get("snoozed", []) if stack.state else []
        for gone in drafts.keys() - cards.events.keys() - {card["id"] for card in snoozed}:
            del drafts[gone]
        begun = (drafts[message["id"]] for message in self._messages if message["id"] in drafts)
        blank = TextField(event["reply"] or _("Message"), REPLY_BYTES, multiline=True)
        self.field = next(begun, blank)
        self._keep_draft()

    def heard(self, state: State | None) -> None:
        """Follow the conversation. If its app closes it, what it last said stays on the page."""
        newest = self._messages[-1]
        current = self._cards.events.get(newest["id"], newest)
        self._messages = self._cards.conversation(current) or self._messages
        self._keep_draft()

    def rows(self, now: datetime) -> list[Row]:
        return [self._cards.row(self._messages)._replace(expanded=True, quoted=True)]

    def submit_button(self) -> Button:
        intent = Intent(Verb.SUBMIT) if (self.field.text + self.field.composing).strip() else None
        return Button(_("Send"), intent, "send", glyph_only=True)

    def submit(self) -> None:
        """The draft stays until the sender has it."""
        ids = [message["id"] for message in self._messages]

        def done(_reply: object) -> None:
            self.stack.leave(self)
            for event_id in [key for key, draft in self._drafts.items() if draft is self.field]:
                del self._drafts[event_id]
            if answered := ids[:-1]:
                self.stack.ask(operations.DISMISS_ALL({"ids": answered}))
            self.stack.show_toast(Toast(_("Reply sent")))

        def failed(error: BrokerError) -> None:
            self._sending = False
            self.stack.complain(error)

        if (text := self.field.text.strip()) and not self._sending:
            self._sending = True
            self.stack.ask(operations.REPLY({"id": ids[-1], "text": text}), done, failed)

    def leave_field(self) -> None:
        self.stack.leave(self)

    def _keep_draft(self) -> None:
        newest = self._messages[-1]
        self._drafts[newest["id"]] = self.field
        self.field_label = _("Reply to {name}").format(name=newest["summary"] or newest["source"])
