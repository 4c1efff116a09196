"""Reads the `rhythm` of a preset's frontmatter."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta

from characters.core.frontmatter import Fields
from characters.core.rhythm import Hours, Rhythm
from rpstudio.problems import gettext_noop as _

_CLOCK = re.compile(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)(?::00)?")
_DASH = re.compile(r"[-–—~〜到至]+|to")


def read_rhythm(rhythm: Fields) -> Rhythm:
    greet = rhythm.group("greet")
    wording = _("“%(value)s” is not a time of day. Write it like 07:30 or 22:30.")
    greetings = {
        kind: greet.parsed(kind, _clock, wording) if greet else None
        for kind in ("morning", "night")
    }
    result = Rhythm(_hours(rhythm, "sleep"), _hours(rhythm, "busy"), **greetings)
    if greet:
        for kind, clock in greetings.items():
            if clock is not None and _sleeps_through(result, clock):
                wording = _("This greeting falls in the sleeping hours, so it is never sent.")
                greet.complain(kind, wording, code="greets-asleep", severity="warning")
        greet.warn_of_unread()
    rhythm.warn_of_unread()
    return result


def _clock(text: str) -> time | None:
    found = _CLOCK.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return found and time(int(found[1]) % 24, int(found[2]))


def _hours(rhythm: Fields, key: str) -> tuple[Hours, ...]:
    hours = []
    for text in rhythm.texts(key):
        first, *others = _DASH.split(unicodedata.normalize("NFKC", text))
        start, end = _clock(first), _clock(" ".join(others))
        # The same time twice might mean no time or all day. 00:00-24:00 leaves no doubt.
        if start is None or end is None or (start == end and "24:00" not in others[0]):
            wording = _("“%(value)s” is not a range of two times. Write it like 23:00-07:30.")
            rhythm.complain(key, wording, value=text[:80])
        else:
            hours.append(Hours(start, end))
    return tuple(hours)


def _sleeps_through(rhythm: Rhythm, clock: time) -> bool:
    moment = datetime.combine(date(2000, 1, 1), clock, UTC)
    around = (moment - timedelta(seconds=1), moment)
    return all(rhythm.phase(each, UTC).activity == "asleep" for each in around)
