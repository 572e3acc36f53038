"""The page on which a reply is typed.

Apart from any ringing card, the page lists only the card that is being answered. So that card stays
in view when others arrive, and they cannot be mistaken for the recipient.
"""

from datetime import datetime

from ...base.language import _
from ...wire import operations
from ...wire.errors import BrokerError
from ...wire.messages import Card, State
from ..model.grouping import conversation_key
from ..model.intents import Button, Intent, Verb
from ..model.rows import Row
from ..model.text_field import REMINDER_DRAFT, TextField
from .card_list import CardList
from .stack import Page, PageStack, Toast

# The longest reply. JSON escaping can double its size, and a request to the broker holds 4096
# bytes.
REPLY_BYTES = 1900
QUOTED_MESSAGES = 10


class ReplyPage(Page):
    field: TextField
    follows_end = True

    def __init__(self, stack: PageStack, cards: CardList, event: Card) -> None:
        super().__init__(stack)
        self._cards, self._event = cards, event
        self._messages = cards.conversation(event) or (event,)
        self._sending = False
        self._addressee = event["summary"]  # the summary, which names the intended recipient
        self._drop_empty_drafts()
        keys = conversation_key(event), *(message["id"] for message in self._messages)
        begun = (stack.drafts[key] for key in keys if key in stack.drafts)
        blank = TextField(event["reply"] or _("Message"), REPLY_BYTES, multiline=True)
        self.field = next(begun, blank)
        self.heard(stack.state)

    def heard(self, state: State | None) -> None:
        """Update the quoted conversation. If the app closes it, its last messages stay shown.

        The reply goes to the message whose Reply button was tapped, so another app cannot capture
        the reply by sending a look-alike. If that message has gone, the conversation's newest
        message gets the reply.
        """
        event_id = self._event["id"]
        event = self._cards.events.get(event_id, self._event)
        self._messages = self._cards.conversation(event) or self._messages
        self._event = event if event_id in self._cards.events else self._messages[-1]
        # Store the draft by event id and by conversation, so that it is found again if the app
        # rewords the message, or closes the message and sends another.
        for key in (self._event["id"], conversation_key(self._event)):
            self.stack.drafts.setdefault(key, self.field)
        self.field_label = _("Reply to {name}").format(name=event["summary"] or event["source"])

    def rows(self, now: datetime) -> list[Row]:
        row = self._cards.row(self._messages[-QUOTED_MESSAGES:])
        return [row._replace(expanded=True, quoted=True)]

    def submit_button(self) -> Button:
        intent = Intent(Verb.SUBMIT) if (self.field.text + self.field.composing).strip() else None
        return Button(_("Send"), intent, "send", glyph_only=True)

    def submit(self) -> None:
        """Send the reply. The draft is kept until the app has taken it."""
        event_id, drafts = self._event["id"], self.stack.drafts
        others = [message["id"] for message in self._messages if message["id"] != event_id]

        def done(_reply: object) -> None:
            self.stack.leave(self)
            for key in [key for key, draft in drafts.items() if draft is self.field]:
                del drafts[key]
            if others:  # the reply also answers the conversation's other messages
                self.stack.ask(operations.DISMISS_ALL({"ids": others}))
            self.stack.show_toast(Toast(_("Reply sent")))

        def failed(error: BrokerError) -> None:
            self._sending = False
            self.stack.complain(error)

        if self._event["summary"] != self._addressee:
            # Some apps reuse one notification for whoever wrote last, so a new summary may mean a
            # new recipient. Warn once, and send on the next try.
            self._addressee = self._event["summary"]
            self.stack.show_toast(Toast(_("The recipient may have changed. Check, and send again")))
        elif (text := self.field.text.strip()) and not self._sending:
            self._sending = True
            self.stack.ask(operations.REPLY({"id": event_id, "text": text}), done, failed)

    def leave_field(self) -> None:
        self.stack.leave(self)

    def _drop_empty_drafts(self) -> None:
        drafts = self.stack.drafts
        for key in [key for key, draft in drafts.items() if not draft.text]:
            # a reminder form open beneath this page may still use its draft
            if key != REMINDER_DRAFT:
                del drafts[key]
