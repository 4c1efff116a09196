"""One character's script. It is stored only as the narrator's answers, and is projected from them
on every read, so no crash can leave the two apart."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from django.db.models import Q

from sessions.context import summaries
from sessions.context.models import Summary
from sessions.context.transcript import Viewpoint
from sessions.models import Entry
from sessions.stage import Stage

#: Marks a narrator's answer in an export.
MARKER = "ishiki.narrative"


class Passage(NamedTuple):
    seq: int
    text: str
    variant: int | None
    #: The positions that it `claimed` and read `through`, what is `next`, and the `rules` in force.
    data: dict[str, Any]


@dataclass
class Script:
    viewpoint: Viewpoint
    #: The older part, shortened.
    background: str
    passages: list[Passage]
    #: Every input up to this position has been narrated.
    claimed_through: int

    @classmethod
    def load(cls, viewpoint: Viewpoint) -> Self:
        shortened = summaries.of(viewpoint, Summary.Kind.SCRIPT).order_by("through").last()
        script, rules = cls(viewpoint, shortened.text if shortened else "", [], 0), viewpoint.rules
        through = shortened.through if shortened else 0
        stored = viewpoint.stage.session.entries.filter(
            kind__in=(Entry.Kind.NARRATIVE, Entry.Kind.RESET),
            seat=viewpoint.seat_id,
            active=True,
            erased=False,
            seq__gte=through,
        )
        for kind, *row in stored.order_by("seq").values_list("kind", *Passage._fields):
            passage = Passage(*row)
            if kind == Entry.Kind.RESET:
                script = cls(viewpoint, "", [], passage.seq)
            elif passage.data["rules"] == rules:
                script.add(passage, is_shortened=passage.seq == through)
        return script

    def add(self, passage: Passage, *, is_shortened: bool = False) -> None:
        self.claimed_through = max(self.claimed_through, passage.data["through"])
        if not is_shortened:
            self.passages.append(passage)

    def settle(self, stage: Stage, told: Entry) -> None:
        """Inside `Stage.changing()`, once a passage has been stored and before it is added."""
        read_at = self.viewpoint.stage.session
        changed = stage.session.entries.filter(revision__gt=read_at.revision)
        was_read = (seq <= read_at.last_seq for seq in changed.values_list("seq", flat=True))
        if any(was_read):
            # What it tells of was reworded while the narrator was at work.
            void(stage, Q(pk=told.pk))
        elif not (self.background or self.passages):
            # A new script. Marking its start spares later turns a search of the whole chat.
            void(stage, Q(seat=told.seat_id, seq__lt=told.seq) & ~Q(data__rules=told.data["rules"]))
            self._keep(told.seq - 1)

    def keep_background(self, stage: Stage, through: int) -> None:
        """Inside `Stage.changing()`. Nothing is kept of passages that were voided meanwhile."""
        if stage.session.entries.filter(seq=through, erased=False).exists():
            self._keep(through)

    def _keep(self, through: int) -> None:
        summary = Summary(seat_id=self.viewpoint.seat_id, kind=Summary.Kind.SCRIPT, through=through)
        summary.text, summary.rules = self.background, self.viewpoint.rules
        summaries.replace(summary)

    @property
    def size(self) -> int:
        return len(self.background) + sum(len(passage.text) for passage in self.passages)

    def older_than(self, characters: int) -> list[Passage]:
        """The passages before the newest ones that fit in this many characters."""
        for count, passage in enumerate(reversed(self.passages)):
            if (characters := characters - len(passage.text)) < 0:
                return self.passages[: len(self.passages) - count]
        return []


def void(stage: Stage, which: Q) -> None:
    """Take passages out of their scripts. The inputs that they claimed are narrated again."""
    passages = stage.session.entries.filter(which, kind=Entry.Kind.NARRATIVE, erased=False)
    passages.update(erased=True, text="", revision=stage.session.revision)
