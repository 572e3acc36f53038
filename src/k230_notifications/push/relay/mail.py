"""What a device is to be sent next, by the consent and policy of this moment."""

from dataclasses import dataclass, replace

from .. import api, webpush
from ..hint import Hint
from .model import Device, Event, Registration, Subscription
from .registrations import revoked
from .store import Store


@dataclass(frozen=True, repr=False)
class Letter:
    registration: Registration
    subscription: Subscription
    expires_at: int
    content: Event | bytes  # bytes are the encrypted challenge

    def sealed(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        event, to = self.content, self.subscription
        generation = self.registration.generation
        hint = Hint(event.event_id, event.kind, generation, to.nonce, self.expires_at)
        return webpush.encrypt(hint.encode(), to.p256dh, to.auth)


def next_letter(store: Store, device: Device, now: int) -> Letter | None:
    with store.writing(durable=False):
        registration = store.registration(device)
        if not registration or not registration.subscription or store.settings().paused:
            return None
        subscription, challenge = registration.subscription, registration.challenge
        scope = subscription.scope.within(store.grants(registration.user).get(device.profile))
        if registration.status == api.PENDING:
            permitted = scope.sessions != frozenset()
            if permitted and challenge and challenge.unsent and challenge.expires_at > now:
                return Letter(registration, subscription, challenge.expires_at, challenge.unsent)
            return None
        while event := store.first_queued(device, now):
            if scope.includes(event.kind, event.session_id):
                return Letter(registration, subscription, event.expires_at, event)
            store.unqueue(device, until=event.cursor)
        return None


def finish(store: Store, letter: Letter) -> None:
    """Delivery is at least once, so this need not survive a power cut."""
    with store.writing(durable=False):
        if not (current := _still_current(store, letter)):
            return
        if isinstance(letter.content, Event):
            store.unqueue(current.device, until=letter.content.cursor)
        elif current.challenge:
            sent = replace(current.challenge, unsent=None)
            store.save_registration(replace(current, challenge=sent))


def revoke_addressee(store: Store, letter: Letter) -> None:
    with store.writing():
        if current := _still_current(store, letter):
            store.save_registration(revoked(current))


def _still_current(store: Store, letter: Letter) -> Registration | None:
    """What became of a letter says nothing of a later generation."""
    current = store.registration(letter.registration.device)
    return current if current and current.generation == letter.registration.generation else None
