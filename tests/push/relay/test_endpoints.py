"""Which push URLs the relay may send to. DNS is faked, and no outside host is contacted."""

import asyncio
from ipaddress import ip_address

import pytest

from k230_notifications.push.relay.delivery.endpoints import Policy, is_public
from k230_notifications.push.relay.delivery.sender import Push, Verdict, WebPushClient
from k230_notifications.push.relay.errors import Refusal
from k230_notifications.push.relay.origin import Origin
from k230_notifications.push.webpush import new_private_key

PUBLIC = "93.184.215.14"


def answering(*answers):
    async def resolve(host):
        return [ip_address(each) for each in answers]

    return resolve


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1"),
        *("169.254.0.1", "192.0.0.8", "192.0.2.1", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::1", "::", "fe80::1", "fc00::1", "ff02::1", "2001:db8::1", "2001::1"),
        *(f"::ffff:{PUBLIC}", "2002:5db8:d70e::1", "64:ff9b::a00:1"),
    ],
)
def test_an_address_that_is_not_global_unicast(address):
    assert not is_public(ip_address(address))


def test_addresses_that_are():
    assert is_public(ip_address(PUBLIC)) and is_public(ip_address("2606:2800:21f::1"))


@pytest.mark.parametrize(
    "endpoint",
    [
        *("http://push.example/a", "ftp://push.example/a", "https://user@push.example/a"),
        *("https://push.example/a#b", "https://push.example\\@a/", "https://push.example./a"),
        *("https://pu%73h.example/a", "https://püsh.example/", "https://push.example/a b"),
        *("https://0x7f.1/", "https://2130706433/", "https://0177.0.0.1/", "https://[::1%25lo]/"),
        *("https://push.example:0/", "https://push.example/\n", "https://a.example/" + "a" * 2048),
    ],
    ids=lambda endpoint: ascii(endpoint[:40]),
)
def test_a_url_that_is_not_plain_https(endpoint):
    with pytest.raises(Refusal):
        Policy([]).origin(endpoint)


def test_every_answer_must_be_public():
    def addresses(*answers):
        return asyncio.run(Policy([], answering(*answers)).addresses("push.example", 443))

    assert addresses(PUBLIC) == [ip_address(PUBLIC)]
    for answers in ([PUBLIC, "10.0.0.1"], []):
        with pytest.raises(Refusal, match="public address"):
            addresses(*answers)


def test_an_exception_is_exact():
    policy = Policy([Origin.of("http://127.0.0.1:2586")])
    assert policy.origin("http://127.0.0.1:2586/up123?up=1").port == 2586
    for other in ("http://127.0.0.1:2587/", "http://localhost:2586/", "https://127.0.0.1:2586/"):
        with pytest.raises(Refusal):
            policy.origin(other)


def test_a_name_is_checked_again_at_each_send(service):
    """A name that was public at registration may later resolve to a loopback address."""

    async def send():
        sender = WebPushClient(Policy([], answering("127.0.0.1")), None)
        try:
            endpoint = f"https://push.example:{service.port}/a"
            return await sender.send(Push(endpoint, b"x", 60, "normal", new_private_key()))
        finally:
            await sender.close()

    outcome = asyncio.run(send())
    assert (outcome.verdict, service.pushes) == (Verdict.REFUSED, [])
    assert "public address" in outcome.reason
