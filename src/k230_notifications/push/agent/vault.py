"""The agent's one state file: a versioned AES-GCM envelope."""

import hashlib
import os
import stat
from pathlib import Path

import cbor2
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ...base.files import load_state, lock, save_state, write_atomically
from ...base.program import Failure
from .state import State

VERSION = 1
CREDENTIAL = "push-key"
KEY_BYTES = 32
NONCE_BYTES = 12
_PURPOSE = f"k230-push-agent state {VERSION}".encode()
_START_AFRESH = "to start afresh, run `k230-push-agent disable --forget`"


class Vault:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "push.state"
        self.state = State()
        self.fault: str | None = None  # why the file cannot be read; nothing is saved over it
        self._key_file = folder / "push.key"
        self._saved: bytes | None = None  # a digest, to spare the flash a needless write
        credentials = os.environ.get("CREDENTIALS_DIRECTORY")
        offered = Path(credentials, CREDENTIAL) if credentials else None
        self._credential = offered if offered and offered.exists() else None

    def lock(self) -> bool:
        """Become the only writer until this process ends. False if another is."""
        return lock(self.path.with_suffix(".lock")) is not None

    def load(self) -> None:
        try:
            self.state, self.fault = self._read(), None
        except Failure as failure:
            self.state, self.fault = State(), f"{failure}; {_START_AFRESH}"

    def save(self) -> None:
        if self.fault:
            raise Failure(self.fault)
        content = cbor2.dumps(self.state, default=_encode_record)
        if (digest := hashlib.sha256(content).digest()) == self._saved:
            return
        try:
            if not self._credential and not self._key_file.exists():
                write_atomically(self._key_file, os.urandom(KEY_BYTES))
            nonce = os.urandom(NONCE_BYTES)
            sealed = self._cipher(self._credential).encrypt(nonce, content, _PURPOSE)
            envelope = {"credential": bool(self._credential), "nonce": nonce, "sealed": sealed}
            save_state(self.path, VERSION, envelope)
            if self._credential:
                self._key_file.unlink(missing_ok=True)
        except OSError as error:
            raise Failure(f"cannot save {self.path}: {error.strerror}") from error
        self._saved = digest

    def set_aside(self) -> None:
        """Start afresh, keeping the unreadable file and its key under other names."""
        try:
            for path in filter(os.path.lexists, (self._key_file, self.path)):
                path.replace(path.with_name(f"{path.name}.unreadable"))
        except OSError as error:
            raise Failure(f"cannot move {error.filename}: {error.strerror}") from error
        self.state, self.fault = State(has_revoked_cards=True), None

    def _read(self) -> State:
        envelope = load_state(self.path, VERSION)
        if envelope is None:
            return State()
        damaged = Failure(f"{self.path} is damaged or has another key; restore both")
        if envelope.keys() != {"credential", "nonce", "sealed"}:
            raise damaged
        if envelope["credential"] and not self._credential:
            raise Failure(
                f"{self.path} needs the credential {CREDENTIAL}; start the agent's unit with it"
            )
        cipher = self._cipher(self._credential if envelope["credential"] else None)
        try:
            content = cipher.decrypt(envelope["nonce"], envelope["sealed"], _PURPOSE)
        except (InvalidTag, TypeError, ValueError):
            raise damaged from None
        return State.from_fields(cbor2.loads(content))

    def _cipher(self, credential: Path | None) -> AESGCM:
        path = credential or self._key_file
        try:
            if not credential and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                raise Failure(f"other users have access to {path}; chmod 600 it")
            secret = path.read_bytes()
        except OSError as error:
            raise Failure(f"cannot use the key {path}: {error.strerror}; restore it") from error
        if len(secret) < KEY_BYTES:
            raise Failure(f"the key {path} is under {KEY_BYTES} bytes; restore it")
        return AESGCM(HKDF(SHA256(), KEY_BYTES, salt=None, info=_PURPOSE).derive(secret))


def _encode_record(encoder: cbor2.CBOREncoder, record: object) -> None:
    encoder.encode(vars(record))
