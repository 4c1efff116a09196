"""A character's day: when it sleeps, is busy, and greets."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, NamedTuple

Activity = Literal["asleep", "busy", "awake"]
GreetingKind = Literal["morning", "night"]


class Hours(NamedTuple):
    """From `start` up to, and not including, `end`. They may cross midnight."""

    start: time
    end: time

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"


class Phase(NamedTuple):
    activity: Activity
    #: When the activity next changes, in the zone that was asked about. None if it never does.
    until: datetime | None


class Greeting(NamedTuple):
    at: datetime  # in UTC
    kind: GreetingKind


@dataclass(frozen=True, slots=True)
class Rhythm:
    sleep: tuple[Hours, ...] = ()
    busy: tuple[Hours, ...] = ()
    morning: time | None = None
    night: time | None = None

    def phase(self, moment: datetime, zone: tzinfo) -> Phase:
        moment, days = moment.astimezone(UTC), _days_around(moment, zone)
        sleep, busy = _periods(self.sleep, days, zone), _periods(self.busy, days, zone)

        def activity(at: datetime) -> Activity:
            if any(start <= at < end for start, end in sleep):
                return "asleep"
            return "busy" if any(start <= at < end for start, end in busy) else "awake"

        current, horizon = activity(moment), moment + timedelta(hours=25)
        edges = sorted(at for period in sleep + busy for at in period if moment < at <= horizon)
        change = next((edge for edge in edges if activity(edge) != current), None)
        return Phase(current, change and change.astimezone(zone))

    def next_greeting(self, after: datetime, zone: tzinfo) -> Greeting | None:
        times: dict[GreetingKind, time | None] = {"morning": self.morning, "night": self.night}
        greetings = (
            Greeting(moment_on(day, clock, zone), kind)
            for day in _days_around(after, zone)
            for kind, clock in times.items()
            if clock is not None
        )
        return min((greeting for greeting in greetings if greeting.at > after), default=None)


def moment_on(day: date, clock: time, zone: tzinfo) -> datetime:
    """The one moment, in UTC, that a time of day stands for.

    When clocks go back it is the first of the two. When they skip it, it moves on with them.
    """
    return datetime.combine(day, clock, zone).astimezone(UTC)


def _days_around(moment: datetime, zone: tzinfo) -> list[date]:
    today = moment.astimezone(zone).date()
    return [today + timedelta(days=offset) for offset in range(-1, 3)]


def _periods(
    hours: tuple[Hours, ...], days: list[date], zone: tzinfo
) -> list[tuple[datetime, datetime]]:
    return [
        (moment_on(day, start, zone), moment_on(day + timedelta(days=end <= start), end, zone))
        for day in days
        for start, end in hours
    ]
