import pytest

from k230_notifications.base.program import Failure
from k230_notifications.push import api
from k230_notifications.push.agent import arguments


def test_what_people_paste_is_understood():
    assert (
        arguments.relay_url(f" https://example.org/relay{api.BASE}/") == "https://example.org/relay"
    )
    assert arguments.distributor("org.unifiedpush.Distributor.kde") == "kde"
    assert arguments.sessions(["a", "b", "a"]) == ["a", "b"]


@pytest.mark.parametrize(
    ("check", "given", "message"),
    [
        (arguments.relay_url, "relay.example.org", "must be a URL"),
        (arguments.relay_url, "http://relay.example.org", "must use https"),
        (arguments.relay_url, "https://me:secret@relay.example.org", "no login"),
        (arguments.sessions, ["two words"], "--session takes"),
        (arguments.sessions, [*map(str, range(api.SESSION_IDS + 1))], "at most 128"),
        (arguments.distributor, "kde',arg1='", "end of a bus name"),
    ],
)
def test_a_mistake_is_named(check, given, message):
    with pytest.raises(Failure, match=message):
        check(given)
