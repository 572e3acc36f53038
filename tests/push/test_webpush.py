import pytest

from k230_notifications.push import webpush
from k230_notifications.push.webpush import from_base64url

# The worked example of RFC 8291, section 5.
PLAINTEXT = b"When I grow up, I want to be a watermelon"
SENDER_KEY = from_base64url("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw")
DEVICE_KEY = from_base64url("q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94")
AUTH = from_base64url("BTBZMqHH6r4Tts7J_aSIgg")
SALT = from_base64url("DGv6ra1nlYgDCS1FRnbzlw")
MESSAGE = from_base64url(
    "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS"
    "6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qu"
    "lcy4a-fN"
)
PUBLIC_KEY = webpush.public_key(DEVICE_KEY)


def test_the_rfcs_example_both_ways():
    assert webpush.encrypt(PLAINTEXT, PUBLIC_KEY, AUTH, sender_key=SENDER_KEY, salt=SALT) == MESSAGE
    assert webpush.decrypt(MESSAGE, DEVICE_KEY, AUTH) == PLAINTEXT


def test_no_shortened_message_or_wrong_secret_decrypts():
    for length in range(len(MESSAGE)):
        with pytest.raises(ValueError):
            webpush.decrypt(MESSAGE[:length], DEVICE_KEY, AUTH)
    with pytest.raises(ValueError):
        webpush.decrypt(MESSAGE, DEVICE_KEY, bytes(16))


def test_nothing_is_made_that_ntfy_would_cut():
    assert len(webpush.encrypt(bytes(3993), PUBLIC_KEY, AUTH)) == 4096
    with pytest.raises(ValueError, match="3993"):
        webpush.encrypt(bytes(3994), PUBLIC_KEY, AUTH)
