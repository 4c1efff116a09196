"""Works out what written status lines change."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from characters.core.status.variables import Value, Variable, Writer
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

#: Gives a variable's present value, for a person's id, or for None when it is not per person.
Reader = Callable[[Variable, Any], Value]

_NUMBER = re.compile(r"([+-]?) ?(\d{1,15}(?:\.\d{1,15})?)")
_ARROW = re.compile(r"->|=>|→")
_NOTHING = {"", "...", "none", "null", "n/a", "unchanged", "(empty)", "无", "不变"}
_IGNORED = {
    "unreadable": _("“%(value)s” is not a “key: value” line."),
    "undeclared": _("The preset does not declare “%(key)s”."),
    "other-writer": _("“%(key)s” has another writer."),
    "nobody": _("“%(key)s” belongs to a person, and it is not clear which."),
    "private": _("“%(key)s” is shared by every chat, so a private chat cannot write it."),
    "not-a-number": _("“%(key)s” is a number, and “%(value)s” is not."),
    "blank": _("The new value of “%(key)s” is blank, so the old one stays."),
}


@dataclass(frozen=True, slots=True)
class StatusLine:
    #: Empty when the line was not `key: value`. It is kept for the trace.
    key: str
    value: str
    #: Whom the line is about, when the model named someone.
    who: str = ""


@dataclass(frozen=True, slots=True)
class Change:
    variable: Variable
    #: None unless the variable is per person.
    person: Any
    before: Value
    after: Value


class Written(NamedTuple):
    changes: list[Change]
    #: Warnings, for the trace.
    ignored: list[Problem]


def apply_lines(
    variables: Sequence[Variable],
    lines: Iterable[StatusLine],
    value_of: Reader,
    *,
    writer: Writer,
    private: bool,
    answering: Hashable | None,
    people: Mapping[str, Hashable],
) -> Written:
    """`people` gives ids by name. A line that names nobody is about the person being answered."""
    by_name = {variable.label.lower(): variable for variable in variables if variable.label}
    by_name |= {variable.key.lower(): variable for variable in variables}
    ids = {name.lower(): person for name, person in people.items()}
    changes: dict[tuple[str, Any], Change] = {}
    ignored: list[Problem] = []
    for line in lines:
        try:
            variable = _writable(by_name.get(line.key.lower()), line, writer, private=private)
            who = line.who.lstrip("@").lower()
            person = (ids.get(who) if who else answering) if variable.per_person else None
            if variable.per_person and person is None:
                raise _ignore("nobody", line)
            so_far = changes.get((variable.key, person))
            before = so_far.before if so_far else value_of(variable, person)
            after = _written(variable, line, before, so_far.after if so_far else before)
            changes[variable.key, person] = Change(variable, person, before, after)
        except Refused as refused:
            ignored += refused.problems
    return Written([each for each in changes.values() if _matters(each)], ignored)


def _writable(
    variable: Variable | None, line: StatusLine, writer: Writer, *, private: bool
) -> Variable:
    if variable is None:
        raise _ignore("undeclared" if line.key else "unreadable", line)
    if variable.writer != writer:
        raise _ignore("other-writer", line)
    if private and variable.is_public_text:
        raise _ignore("private", line)
    return variable


def _written(variable: Variable, line: StatusLine, before: Value, so_far: Value) -> Value:
    text = line.value.strip()
    if isinstance(before, str) or isinstance(so_far, str):
        if text.lower() in _NOTHING:
            raise _ignore("blank", line)
        if variable.appends:
            text = str(so_far) if text in str(so_far).split("\n") else f"{so_far}\n{text}"
        return variable.clamp(text)
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    number = _NUMBER.match(_ARROW.split(text)[-1].strip())
    if not number:
        raise _ignore("not-a-number", line)
    target = float(number[1] + number[2]) + (so_far if number[1] else 0)
    # Measured from before the reply, so that saying it three times moves it no further.
    return variable.clamp(variable.within_reach(target, before))


def _matters(change: Change) -> bool:
    """A fading text that is written again starts its half-life again."""
    decay = change.variable.decay
    renewed = decay and not change.variable.is_number and change.after != decay.to
    return change.after != change.before or bool(renewed)


def _ignore(why: str, line: StatusLine) -> Refused:
    blanks = {"key": line.key, "value": line.value[:100]}
    return Refused(Problem(f"status.{why}", _IGNORED[why], blanks, "warning"))
