"""One character's script. It is stored only as the narrator's answers, and is projected from them
on every read, so no crash can leave the two apart."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sessions.context import summaries
from sessions.context.models import Summary
from sessions.context.transcript import Viewpoint
from sessions.models import Entry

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
    #: The older part, shortened.
    background: str
    passages: list[Passage]
    #: Every input up to this position has been narrated.
    claimed_through: int

    @classmethod
    def load(cls, viewpoint: Viewpoint) -> Self:
        shortened = summaries.of(viewpoint, Summary.Kind.SCRIPT).order_by("through").last()
        script, rules = cls(shortened.text if shortened else "", [], 0), viewpoint.rules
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
                script = cls("", [], passage.seq)
            elif passage.data["rules"] == rules:
                script.add(passage, is_shortened=passage.seq == through)
        return script

    def add(self, passage: Passage, *, is_shortened: bool = False) -> None:
        self.claimed_through = max(self.claimed_through, passage.data["through"])
        if not is_shortened:
            self.passages.append(passage)

    @property
    def size(self) -> int:
        return len(self.background) + sum(len(passage.text) for passage in self.passages)

    def older_than(self, characters: int) -> list[Passage]:
        """The passages before the newest ones that fit in this many characters."""
        for count, passage in enumerate(reversed(self.passages)):
            if (characters := characters - len(passage.text)) < 0:
                return self.passages[: len(self.passages) - count]
        return []
