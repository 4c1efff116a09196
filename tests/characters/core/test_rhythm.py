from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from characters.core.rhythm import Hours, Rhythm

TOKYO, BERLIN = ZoneInfo("Asia/Tokyo"), ZoneInfo("Europe/Berlin")
DAY = Rhythm(
    sleep=(Hours(time(23), time(7, 30)),),
    busy=(Hours(time(7), time(10)), Hours(time(10), time(12))),
    morning=time(7, 30),
    night=time(22, 30),
)


def tokyo(day, hour, minute=0):
    return datetime(2027, 3, day, hour, minute, tzinfo=TOKYO)


@pytest.mark.parametrize(
    ("moment", "activity", "until"),
    [
        (tokyo(1, 23), "asleep", tokyo(2, 7, 30)),
        (tokyo(2, 7, 15), "asleep", tokyo(2, 7, 30)),
        (tokyo(2, 7, 30), "busy", tokyo(2, 12)),
        (tokyo(2, 12), "awake", tokyo(2, 23)),
    ],
)
def test_the_day_is_read_in_the_chats_zone(moment, activity, until):
    assert DAY.phase(moment.astimezone(UTC), TOKYO) == (activity, until)


def test_an_activity_that_never_changes_has_no_end():
    assert Rhythm().phase(tokyo(1, 3), TOKYO) == ("awake", None)
    assert Rhythm(sleep=(Hours(time(0), time(0)),)).phase(tokyo(1, 3), TOKYO) == ("asleep", None)


def test_the_next_greeting_comes_at_the_persons_own_time():
    assert DAY.next_greeting(tokyo(1, 23), TOKYO) == (tokyo(2, 7, 30), "morning")
    assert DAY.next_greeting(tokyo(2, 7, 30), TOKYO) == (tokyo(2, 22, 30), "night")
    assert Rhythm().next_greeting(tokyo(1, 0), TOKYO) is None


@pytest.mark.parametrize(("month", "day"), [(3, 26), (10, 28)])
def test_a_greeting_in_the_changed_hour_comes_once_a_day(month, day):
    rhythm, start = Rhythm(night=time(2, 30)), datetime(2027, month, day, tzinfo=UTC)
    moments = (start + timedelta(minutes=20 * step) for step in range(3 * 72 + 1))
    greetings = sorted({rhythm.next_greeting(moment, BERLIN).at for moment in moments})
    assert [at.astimezone(BERLIN).day for at in greetings] == list(range(day, day + 4))


def test_a_short_night_still_ends_by_the_clock():
    bedtime = datetime(2027, 3, 27, 22, tzinfo=UTC)
    assert DAY.phase(bedtime, BERLIN).until - bedtime == timedelta(hours=7, minutes=30)
