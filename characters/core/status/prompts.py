"""Status as the model reads it."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from characters.core.status.variables import MEMORY_KEYS, Value, Variable
from characters.core.status.writing import Reader

HEADING = "How you are now (let it show, but never recite it):"


def describe_variables(variables: Iterable[Variable]) -> str:
    """What each variable is, for whichever model writes it. It is the same on every turn."""
    return "\n".join(map(_description, variables))


def status_text(
    variables: Sequence[Variable],
    value_of: Reader,
    *,
    people: Mapping[str, Hashable],
    recent: Collection[Hashable],
    memory_budget: int,
) -> str:
    """The present values. `people` gives ids by name, the latest speaker first.

    `recent` holds the ids of those who have just spoken.
    """
    room_left = memory_budget

    def lines(person: Hashable | None) -> Iterable[str]:
        nonlocal room_left
        just_spoke = bool(recent) if person is None else person in recent
        for variable in variables:
            shown = variable.visible == "always" or (variable.visible == "recent" and just_spoke)
            if not shown or variable.per_person == (person is None):
                continue
            value = _shown(value_of(variable, person))
            cost = len(value) if variable.key in MEMORY_KEYS else 0
            if value and cost <= room_left:
                room_left -= cost
                yield f"- {variable.key}: {value}{_scale(variable)}"

    parts = [(HEADING, list(lines(None)))]
    parts += [(f"About {_shown(name)}:", list(lines(person))) for name, person in people.items()]
    return "\n".join("\n".join([heading, *found]) for heading, found in parts if found)


def _shown(value: Value) -> str:
    if isinstance(value, str):
        return " / ".join(filter(None, map(str.strip, value.splitlines())))
    return f"{round(value, 1) + 0:.1f}".removesuffix(".0")


def _scale(variable: Variable) -> str:
    has_scale = variable.is_number and variable.maximum is not None
    return f" of {_shown(variable.maximum or 0)}" if has_scale else ""


def _description(variable: Variable) -> str:
    if not variable.is_number:
        length = variable.budget or variable.maximum
        shape = f"text, up to {_shown(length)} characters" if length else "a few words"
    else:
        top = "up" if variable.maximum is None else f"to {_shown(variable.maximum)}"
        step = f", by {_shown(variable.max_delta)} at most" if variable.max_delta else ""
        shape = f"a number from {_shown(variable.minimum)} {top}{step}"
    about = variable.hint or variable.label
    return f"- {variable.key} ({shape}){f'. {about}' if about else ''}"
