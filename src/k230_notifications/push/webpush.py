"""Web Push message encryption (RFC 8291). Keys are raw bytes; bad input raises ValueError."""

import base64
import re
import secrets

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

PRIVATE_KEY_BYTES = 32
PUBLIC_KEY_BYTES = 65
AUTH_BYTES = 16

MESSAGE_BYTES = 4096  # the largest encrypted message; ntfy silently cuts a longer one to this size
OVERHEAD_BYTES = 103  # header 86, delimiter 1, tag 16
PLAINTEXT_BYTES = MESSAGE_BYTES - OVERHEAD_BYTES


def to_base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


def from_base64url(text: str) -> bytes:
    # Validate first, since `base64` silently skips characters outside its alphabet.
    if not re.fullmatch(r"[A-Za-z0-9_-]*={0,2}", text):
        raise ValueError("not base64url")
    return base64.urlsafe_b64decode(text + "==")


def new_private_key() -> bytes:
    number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
    return number.to_bytes(PRIVATE_KEY_BYTES)


def new_auth_secret() -> bytes:
    return secrets.token_bytes(AUTH_BYTES)


def public_key(private_key: bytes) -> bytes:
    """Return the public key as an uncompressed point, which a subscription calls `p256dh`."""
    point = load_private_key(private_key).public_key()
    return point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def load_private_key(private_key: bytes) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(private_key), ec.SECP256R1())


def load_public_key(point: bytes) -> ec.EllipticCurvePublicKey:
    if len(point) != PUBLIC_KEY_BYTES:
        raise ValueError("not an uncompressed P-256 point")
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def encrypt(
    plaintext: bytes,
    p256dh: bytes,
    auth: bytes,
    *,
    sender_key: bytes | None = None,
    salt: bytes | None = None,
) -> bytes:
    """Encrypt one message. `sender_key` and `salt` are for test vectors: never reuse either."""
    if not 0 < len(plaintext) <= PLAINTEXT_BYTES:
        raise ValueError(f"a push message holds 1 to {PLAINTEXT_BYTES} bytes")
    sender = load_private_key(sender_key) if sender_key else ec.generate_private_key(ec.SECP256R1())
    message: bytes = http_ece.encrypt(
        plaintext, salt=salt, private_key=sender, dh=p256dh, auth_secret=auth
    )
    return message


def decrypt(message: bytes, private_key: bytes, auth: bytes) -> bytes:
    # Check the size first: http_ece accepts a header alone as an empty message, with any key.
    if not OVERHEAD_BYTES <= len(message) <= MESSAGE_BYTES:
        raise ValueError("not the size of a push message")
    try:
        plaintext: bytes = http_ece.decrypt(
            message, private_key=load_private_key(private_key), auth_secret=auth
        )
    except (http_ece.ECEException, ValueError):
        raise ValueError("not encrypted for this subscription") from None
    return plaintext
