"""Reading and writing push.state, in which each record is sealed (encrypted) with AES-GCM."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import cbor2
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ....base import stored
from ....base.files import lock, write_atomically
from ....base.language import _
from ....base.program import Failure
from .. import STATE_FILE
from ..cards import new_card
from .records import AgentState, Record, split_version_1

if TYPE_CHECKING:
    from ....wire.messages import Emit

CREDENTIAL = "push-key"
KEY_BYTES = 32
NONCE_BYTES = 12
_PURPOSE = b"k230-push-agent state 1"  # the key is derived from this text, so never change it

# The file's version and migrations. A migration sees only encrypted records, so it cannot convert
# them. Version 1's record is marked "whole", and the `records` module converts after decryption.
FORMAT = stored.Format(
    3, {1: lambda envelopes: [each | {"whole": True} for each in envelopes], 2: list}
)
_UNOPENED = (InvalidTag, *stored.MALFORMED)


class Vault:
    def __init__(self, folder: Path) -> None:
        self.path = folder / STATE_FILE
        self.state = AgentState()
        self.fault: str | None = None  # why the file cannot be opened; nothing is saved over it
        # Called after each `try_save` with the error's text, or None on success.
        self.report: Callable[[str | None], None] = lambda problem: None
        self._key_file = folder / "push.key"
        self._damage: stored.Damage | None = None  # set until a damaged file is copied aside
        self._saved: bytes | None = None  # a digest of the last save, to skip unchanged writes
        credentials = os.environ.get("CREDENTIALS_DIRECTORY")
        offered = Path(credentials, CREDENTIAL) if credentials else None
        self._credential = offered if offered and offered.exists() else None

    def lock(self) -> bool:
        """Become the only writer until this process ends. False if another process has the lock."""
        return lock(self.path.with_suffix(".lock")) is not None

    def load(self) -> None:
        """Read the file, without writing. Damaged records are skipped, and a card says so."""
        try:
            self.state, self.fault = self._read(), None
        except Failure as failure:
            advice = _("to start afresh, run `k230-push-agent disable --forget`")
            self.state, self.fault = AgentState(), f"{failure}; {advice}"

    def save(self) -> None:
        if self.fault:
            raise Failure(self.fault)
        contents = [cbor2.dumps(each) for each in self.state.records()]
        if (digest := hashlib.sha256(b"".join(contents)).digest()) == self._saved:
            return
        if self._damage:
            stored.set_aside(self._damage)
        try:
            if not self._credential and not self._key_file.exists():
                write_atomically(self._key_file, os.urandom(KEY_BYTES))
            cipher = self._cipher(self._credential)
            stored.save(self.path, FORMAT, (self._sealed(cipher, each) for each in contents))
            if self._credential:
                self._key_file.unlink(missing_ok=True)
        except OSError as error:
            text = _("cannot save {path}: {cause}")
            raise Failure(text.format(path=self.path, cause=error.strerror)) from error
        self._saved, self._damage = digest, None

    def try_save(self) -> bool:
        """Save, and return whether that worked.

        A failure goes to `report` and is not raised, so notifications still arrive on a full disk.
        """
        try:
            self.save()
        except Failure as failure:
            self.report(str(failure))
            return False
        self.report(None)
        return True

    def start_afresh(self) -> None:
        """Begin with an empty state. The unreadable file and its key are kept under other names."""
        try:
            for path in filter(os.path.lexists, (self._key_file, self.path)):
                path.replace(path.with_name(f"{path.name}.unreadable"))
        except OSError as error:
            raise Failure(f"cannot move {error.filename}: {error.strerror}") from error
        self.state, self.fault = AgentState(has_revoked_cards=True), None

    def _sealed(self, cipher: AESGCM, content: bytes) -> Record:
        nonce = os.urandom(NONCE_BYTES)
        sealed = cipher.encrypt(nonce, content, _PURPOSE)
        return {"credential": bool(self._credential), "nonce": nonce, "sealed": sealed}

    def _read(self) -> AgentState:
        if os.path.lexists(self.path) and not os.access(self.path, os.R_OK):
            raise self._failure(_("cannot read {path}; give it back to the agent's user"))
        loaded = stored.read(self.path, FORMAT, dict)
        envelopes, damage = loaded.values, loaded.damage
        if damage and damage.newer:
            raise self._failure(_("{path} is from a newer release; upgrade"))
        state = AgentState()
        opened = self._unseal_into(state, envelopes) if envelopes else 0
        if envelopes and not opened:
            raise self._failure(_("{path} is damaged or has another key; restore both"))
        if damage or opened < len(envelopes):
            self._damage = stored.Damage(self.path)
            state.outbox.append(_card_about(self._damage, state))
        return state

    def _unseal_into(self, state: AgentState, envelopes: list[Record]) -> int:
        """Add each authentic record to the state, and return how many there were."""
        needs_credential = bool(envelopes[0].get("credential"))
        if needs_credential and not self._credential:
            raise self._failure(_("{path} needs the credential push-key; start its unit with it"))
        cipher = self._cipher(self._credential if needs_credential else None)
        opened = 0
        for envelope in envelopes:
            try:
                whole = cbor2.loads(cipher.decrypt(envelope["nonce"], envelope["sealed"], _PURPOSE))
                for record in split_version_1(whole) if envelope.get("whole") else [whole]:
                    state.add(record)
            except _UNOPENED:
                continue
            opened += 1
        return opened

    def _cipher(self, credential: Path | None) -> AESGCM:
        path = credential or self._key_file
        try:
            if not credential and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                raise Failure(
                    _("other users have access to {path}; chmod 600 it").format(path=path)
                )
            secret = path.read_bytes()
        except OSError as error:
            text = _("cannot use the key {path}: {cause}; restore it")
            raise Failure(text.format(path=path, cause=error.strerror)) from error
        if len(secret) < KEY_BYTES:
            raise Failure(_("the key {path} is under 32 bytes; restore it").format(path=path))
        return AESGCM(HKDF(SHA256(), KEY_BYTES, salt=None, info=_PURPOSE).derive(secret))

    def _failure(self, text: str) -> Failure:
        return Failure(text.format(path=self.path))


def _card_about(damage: stored.Damage, state: AgentState) -> "Emit":
    advice = "" if state.enrolment else _("If this device had a relay, enable push again.")
    body = f"{damage.body} {advice}".strip()
    return new_card(damage.tag, damage.summary, body, {"private": False, "priority": "important"})
