"""Status variables: those that a preset declares, and those that memory adds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from characters.core.scenes import Scene
from rpstudio.problems import gettext_noop as _

Scope = Literal["channel", "user", "person", "global"]
Writer = Literal["model", "compute", "judge", "memory"]
Visibility = Literal["always", "recent", "never"]
Value = float | str

MEMORY_KEYS = ("memory", "impression", "nickname")
#: The hard length of a text that declares none.
USUAL_LENGTH = 2000


@dataclass(frozen=True, slots=True)
class Decay:
    to: Value
    half_life: timedelta


@dataclass(frozen=True, slots=True)
class Variable:
    key: str
    #: A number or a text, and so is the variable.
    initial: Value = ""
    label: str = ""
    hint: str = ""
    scope: Scope = "channel"
    writer: Writer = "model"
    visible: Visibility = "always"
    minimum: float = 0
    #: For a text, its hard length.
    maximum: float | None = None
    max_delta: float | None = None
    #: The length past which the model is asked to shorten a text.
    budget: int | None = None
    decay: Decay | None = None
    compute: str = ""
    #: A written text is a new line under the old ones, and the oldest make room for it.
    appends: bool = False

    @property
    def is_number(self) -> bool:
        return not isinstance(self.initial, str)

    @property
    def per_person(self) -> bool:
        return self.scope in ("user", "person")

    @property
    def accumulates(self) -> bool:
        """Each text is written from the one before, and so may hold anything that one held."""
        return self.key in ("memory", "impression") or self.budget is not None

    @property
    def is_confidential(self) -> bool:
        """Free text about a person, which follows them into company only if they agree."""
        return self.scope == "person" and not self.is_number and self.key != "nickname"

    @property
    def is_public_text(self) -> bool:
        """Free text that every chat reads, which a private one must therefore never write."""
        return self.scope == "global" and not self.is_number

    def clamp(self, value: Value) -> Value:
        if not isinstance(value, str):
            return max(self.minimum, value if self.maximum is None else min(value, self.maximum))
        text, length = value.strip(), int(self.maximum or USUAL_LENGTH)
        while self.appends and len(text) > length and "\n" in text:
            text = text.partition("\n")[2]
        return text[:length].strip()

    def within_reach(self, target: float, start: float) -> float:
        most = self.max_delta
        return target if most is None else min(max(target, start - most), start + most)

    def over_budget(self, value: Value) -> bool:
        return isinstance(value, str) and self.budget is not None and len(value) > self.budget


def rounded(value: Value) -> Value:
    """A value as people and models are given it: 75, not 75.0 or 75.000013."""
    if isinstance(value, str):
        return value
    number = round(value, 2)
    return int(number) if number % 1 == 0 else number


def memory_variables(scene: Scene) -> tuple[Variable, ...]:
    """Their labels await translation."""
    memory = scene.memory
    writer: Writer = "model" if memory.update == "reply" else "memory"
    in_entries = memory.update != "fork"
    return (
        Variable(
            "memory",
            label=_("Memory of this chat"),
            hint="One new topic, plan or running joke that is worth keeping."
            if in_entries
            else "The topics, plans, running jokes and turns of phrase of this chat.",
            writer=writer,
            maximum=memory.budget // 2,
            appends=in_entries,
        ),
        Variable(
            "impression",
            label=_("Impression"),
            hint="All that you know and think of this person, in brief.",
            scope="person",
            writer=writer,
            visible="recent",
            maximum=300,
        ),
        Variable(
            "nickname",
            label=_("Nickname"),
            hint="What you call this person.",
            scope="person",
            writer=writer,
            visible="recent",
            maximum=30,
        ),
        Variable(
            "favor",
            initial=50,
            label=_("Favour"),
            hint="How much you like this person.",
            scope="person",
            writer="model" if memory.favor == "model" else writer,
            visible="recent",
            maximum=100,
            max_delta=10,
        ),
    )


def variables_in_force(declared: Sequence[Variable], scene: Scene) -> tuple[Variable, ...]:
    """For a character preset. One that declares its own `favor` keeps it."""
    own = tuple(declared) if scene.status else ()
    if scene.memory.enabled and scene.memory.update == "reply":
        own = tuple(replace(v, writer="model") if v.writer == "memory" else v for v in own)
    taken = {variable.key.lower() for variable in own}
    added = memory_variables(scene) if scene.memory.enabled else ()
    return own + tuple(variable for variable in added if variable.key not in taken)
