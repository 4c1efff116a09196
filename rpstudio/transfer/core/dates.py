"""The ways in which SillyTavern has written a moment over the years."""

import re
from contextlib import suppress
from datetime import UTC, datetime

#: Spelt out, since `strptime` would follow the server's language.
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
IN_WORDS = re.compile(r"(?i)([a-z]{3})[a-z]* (\d+), (\d+),? (\d+):(\d+) ?([ap])m")
WITH_UNITS = re.compile(r"(\d+)-(\d+)-(\d+) ?@(\d+)h ?(\d+)m ?(\d+)s(?: ?(\d+)ms)?")
#: A count below this is in seconds: as milliseconds it would be early 1973.
SECONDS_UNTIL = 10**11


def moment(written: str) -> datetime | None:
    """Without a zone if it has none. None if it is no moment."""
    written = written.strip()
    with suppress(ValueError, OverflowError, OSError):
        if written.replace(".", "", 1).isdigit():
            count = float(written)
            return datetime.fromtimestamp(count if count < SECONDS_UNTIL else count / 1000, UTC)
        if found := WITH_UNITS.fullmatch(written):
            year, month, day, hour, minute, second, milli = map(int, found.groups("0"))
            return datetime(year, month, day, hour, minute, second, milli * 1000)  # noqa: DTZ001
        if found := IN_WORDS.fullmatch(written):
            day, year, hour, minute = map(int, found.groups()[1:5])
            hour = hour % 12 + 12 * (found[6].lower() == "p")
            return datetime(year, MONTHS.index(found[1].lower()) + 1, day, hour, minute)  # noqa: DTZ001
        return datetime.fromisoformat(written)
    return None
