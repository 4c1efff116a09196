"""A person reads, and corrects, the summary that a character has of their chat."""

from dataclasses import dataclass
from typing import Self

from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.access import Visit
from sessions.context import corrections, summaries
from sessions.context.models import Summary, Window
from sessions.context.transcript import Viewpoint
from sessions.ledger.writing import storable
from sessions.models import Seat
from sessions.traces.access import may_read_traces

LONGEST = 20_000


@dataclass(frozen=True)
class KeptSummary:
    seat: Seat
    window: Window
    #: The one that the next prompt will hold, if there is one yet.
    summary: Summary | None
    #: False if it was written from anything that is hidden from this person.
    is_readable: bool

    @classmethod
    def of(cls, chat: Visit, seat: Seat) -> Self:
        window = Window.objects.filter(seat=seat).first() or Window(seat=seat)
        summary = summaries.newest(Viewpoint.of(chat, seat), window.since, window.start)
        could_read = summary and (summary.readers is None or chat.member.name in summary.readers)
        return cls(seat, window, summary, bool(could_read or may_read_traces(chat)))

    @property
    def is_behind(self) -> bool:
        return (self.summary.through if self.summary else self.window.since) < self.window.start


def correct(chat: Visit, seat: Seat, summary_id: int, text: str) -> None:
    """Replace the summary or, for a person who may not read it, add to it."""
    chat.require_director()
    with chat.changing(quietly=True):
        kept = KeptSummary.of(chat, seat)
        summary = kept.summary
        if summary is None or summary.pk != summary_id:
            wording = gettext_noop(
                "The summary was rewritten while you were editing. Your text is below: "
                "save it again to use it all the same."
            )
            raise Refused(Problem("summary.replaced", wording))
        text, before = storable(text).strip(), summary.text
        summary.text = text if kept.is_readable else f"{before}\n{corrections.LABEL}{text}"
        if len(summary.text) > LONGEST:
            wording = gettext_noop("A summary can hold %(limit)s characters at most.")
            raise Refused(Problem("summary.too-long", wording, {"limit": LONGEST}))
        summary.save(update_fields=["text"])
        # Any that was written ahead continues the text as it was.
        Summary.objects.filter(seat=seat, kind=summary.kind, through__gt=summary.through).delete()
        summaries.ask_for(Viewpoint.of(chat, seat), kept.window, chat.user.pk)
    corrections.record(Viewpoint.of(chat, seat), summary, before)
