import pytest

from k230_notifications.broker.model.pacing import Pacing


def pauses(gaps, *, new):
    """Publish one change after each gap, and return the pause that Pacing demands after each."""
    pacing, awake, found = Pacing(), 0.0, []
    for number, gap in enumerate(gaps, 1):
        awake = max(awake + gap, pacing.not_before)
        pacing.published(number, number if new else 0, awake)
        found.append(pacing.not_before - awake)
    return pytest.approx(found)


def test_a_flood_is_shown_four_times_a_second_until_it_ends():
    assert pauses([0.03] * 4 + [0.5], new=True) == [0.02, 0.02, 0.25, 0.25, 0.02]


def test_a_held_volume_key_and_a_quick_chat_are_shown_at_once():
    assert pauses([0.03] * 9, new=False) == [0.02] * 9
    assert pauses([0.2] * 9, new=True) == [0.02] * 9
