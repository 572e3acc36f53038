import pytest

from k230_notifications.broker.model import policy
from k230_notifications.broker.model.controls import Controls, Mute
from k230_notifications.broker.model.events import PreviewLevel, Priority
from k230_notifications.broker.model.names import claimed_source, reserved_names, subsource
from k230_notifications.broker.model.rules import Config, Effects, Rule
from tests.broker.model.world import MAIL, ROOT, STRANGER, World, app, message

EVERYTHING = message("text", priority=Priority.CRITICAL, private=False, ongoing=True)
TEXT, HIDDEN = PreviewLevel.TEXT, PreviewLevel.HIDDEN


def grant(sender, asked, config):
    return policy.grant(sender, asked, config, Controls())


@pytest.mark.parametrize(
    ("sender", "priority", "authority"),
    [
        (ROOT, Priority.CRITICAL, True),
        (MAIL, Priority.CRITICAL, True),
        (app("Chat"), Priority.IMPORTANT, False),
        (STRANGER, Priority.ORDINARY, False),
    ],
)
def test_who_may_do_what(sender, priority, authority):
    granted = grant(sender, EVERYTHING, Config())
    assert granted.message.priority is priority
    assert {granted.message.ongoing, granted.breakthrough, granted.preview is TEXT} == {authority}


def test_only_a_critical_event_can_be_ongoing():
    assert not grant(ROOT, message("text", ongoing=True), Config()).message.ongoing


@pytest.mark.parametrize("sender", [MAIL, app("Chat"), STRANGER])
def test_showing_previews_respects_a_sender_that_asks_for_privacy(sender):
    config = Config(show_previews=TEXT)
    assert grant(sender, message("text"), config).preview is TEXT
    assert grant(sender, message("text", private=True), config).preview is HIDDEN


def showing(level, **matchers):
    return Rule(Effects(show_previews=level), **matchers)


@pytest.mark.parametrize(
    ("rules", "switches", "level"),
    [
        ((), {}, HIDDEN),
        ((), {"all_previews": TEXT}, HIDDEN),
        ((showing(TEXT, source="*"), showing(TEXT, urgency=[1])), {}, HIDDEN),
        ((showing(TEXT, source="mail/work"),), {}, HIDDEN),
        ((showing(TEXT, source="mail"),), {}, TEXT),
        ((showing(TEXT, source="Home"),), {}, TEXT),
        ((showing(TEXT, source="mail/home"), showing(HIDDEN, summary="text")), {}, HIDDEN),
        ((), {"previews": {"mail": TEXT}}, TEXT),
        ((), {"previews": {"mail": TEXT, "mail/home": HIDDEN}}, HIDDEN),
    ],
)
def test_a_pushed_banner_shows_text_only_where_its_source_is_named(rules, switches, level):
    home = subsource(MAIL.source, MAIL.source._replace(id="home", name="Home"), frozenset())
    sender, config = MAIL._replace(source=home), Config(show_previews=TEXT, rules=rules)
    for private, expected in ((None, level), (True, HIDDEN)):
        pushed = message("text", discreet=True, private=private)
        granted = policy.grant(sender, pushed, config, Controls(**switches))
        assert (granted.preview, granted.undecided) == (expected, False)


def test_previews_for_all_apps_outrank_the_file_but_not_a_rule_that_hides():
    config = Config(show_previews=HIDDEN, rules=(showing(HIDDEN, summary="code"),))
    levels = [
        policy.grant(app("Chat"), message(text), config, Controls(all_previews=TEXT)).preview
        for text in ("hello", "your code")
    ]
    assert levels == [TEXT, HIDDEN]


def test_a_later_rule_overrides_an_earlier_one_effect_by_effect():
    rules = (
        Rule(Effects(mute=True, show_previews=TEXT), category="im"),
        Rule(Effects(mute=False), app="CHAT"),
    )
    granted = grant(app("Chat"), message("text", category="im.received"), Config(rules=rules))
    assert (granted.decision.effects.mute, granted.preview) == (False, TEXT)
    assert not grant(MAIL, message("text", category="image"), Config(rules=rules)).decision.matched


def test_a_claimed_category_does_not_pass_do_not_disturb():
    config = Config(rules=(Rule(Effects(breakthrough=True), category="call"),))
    call = message("ring", category="call")
    assert [grant(who, call, config).breakthrough for who in (MAIL, app("X"), STRANGER)] == [
        True,
        False,
        False,
    ]


def test_a_rule_for_a_source_is_not_earned_by_claiming_its_name():
    config = Config(rules=(Rule(Effects(breakthrough=True), source="mail"),))
    assert not grant(app("mail"), message("text"), config).breakthrough


def test_no_rule_makes_an_app_critical():
    config = Config(rules=(Rule(Effects(priority=Priority.CRITICAL), app="chat"),))
    granted = grant(app("Chat"), EVERYTHING, config)
    assert (granted.message.priority, granted.breakthrough) == (Priority.IMPORTANT, False)


def test_muting_a_source_does_not_hide_its_ongoing_event():
    world = World()
    world.model.controls = world.model.controls._replace(muted={"system": Mute("System")})
    world.send(ROOT, priority=Priority.CRITICAL)
    assert world.preview() is None
    alarm = world.send(ROOT, priority=Priority.CRITICAL, ongoing=True)
    assert world.preview()["id"] == alarm


@pytest.mark.parametrize(
    "claim",
    [
        "System",
        " system ",
        "ＳＹＳＴＥＭ",
        "S y s t e m.",
        "Sy\u200bstem",
        "Sýstem",
        "MAIL",
        "Notification",
        "",
    ],
)
def test_an_app_cannot_take_a_reserved_name(claim):
    source = claimed_source(claim, "icon", reserved_names([MAIL.source]))
    assert (source.name, source.icon) == ("Unknown app", None)


@pytest.mark.parametrize("claim", ["x" * 500, "Bank\u202e", "Bank\n" * 99])
def test_no_name_can_push_out_or_reverse_the_unverified_mark(claim):
    world = World()
    world.send(app(claim))
    label = world.state()["events"][0]["source"]
    assert label.endswith(" (unverified)") and label.isprintable() and len(label.encode()) <= 160
