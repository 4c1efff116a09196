"""Reads the `status` list of a preset's frontmatter."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import get_args

from characters.core.frontmatter import Fields
from characters.core.frontmatter.fields import as_number
from characters.core.status.computing import check_expression
from characters.core.status.variables import (
    MEMORY_KEYS,
    Decay,
    Scope,
    Value,
    Variable,
    Visibility,
    Writer,
)
from rpstudio.problems import gettext_noop as _

MAX_LENGTH = 20_000

_KEY = re.compile(r"[^\W\d]\w{0,39}")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "秒": 1, "分": 60, "小": 3600, "天": 86400}
_SPAN = re.compile(
    r"(\d{1,5}(?:\.\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?"
    r"|秒|分钟?|小时|天) *"
)


def read_variables(header: Fields) -> tuple[Variable, ...]:
    variables: dict[str, Variable] = {}
    rows = list(header.groups("status"))
    keys = {*MEMORY_KEYS, "favor", *(row.text("key").lower() for row in rows)}
    for row in rows:
        variable = _variable(row)
        name = variable.key.lower()
        if not _KEY.fullmatch(name):
            row.complain("key", _("A status variable needs a key: one word, such as “mood”."))
        elif name in MEMORY_KEYS:
            row.complain("key", _("Memory keeps “%(name)s” itself. Choose another key."), name=name)
        elif name in variables:
            row.complain("key", _("Two status variables have the key “%(name)s”."), name=name)
        variables[name] = variable
        for problem in check_expression(variable.compute, keys) if variable.compute else ():
            row.report("compute", replace(problem, code="character-md.compute"))
        row.warn_of_unread()
    return tuple(variables.values())


def parse_duration(text: str) -> timedelta | None:
    """Such as 90s, 2h, 1h30m or 3 days. A bare number has no unit, so it is no duration."""
    text = text.lower()
    seconds = sum(float(count) * _SECONDS[unit[0]] for count, unit in _SPAN.findall(text))
    return timedelta(seconds=seconds) if 1 <= seconds < 1e10 and not _SPAN.sub("", text) else None


def _variable(row: Fields) -> Variable:
    compute = row.text("compute")
    variable = Variable(
        key=row.text("key"),
        label=row.text("label"),
        hint=row.text("hint"),
        scope=row.choice("scope", get_args(Scope)) or "channel",
        writer=row.choice("writer", get_args(Writer)) or ("compute" if compute else "model"),
        visible=row.choice("visible", get_args(Visibility)) or "always",
        maximum=row.number("max"),
        compute=compute,
    )
    if (variable.writer == "compute") != bool(compute):
        wording = _("“writer: compute” and a “compute” expression go together.")
        row.complain("compute" if compute else "writer", wording)
    variable = _number(row, variable) if _is_number(row) else _text(row, variable)
    if variable.clamp(variable.initial) != variable.initial:
        wording = _("The initial value is outside the variable's limits, and is brought within.")
        row.complain("initial", wording, severity="warning")
    variable = replace(variable, initial=variable.clamp(variable.initial))
    decay = row.group("decay")
    return replace(variable, decay=_decay(decay, variable) if decay else None)


def _is_number(row: Fields) -> bool:
    if declared := row.choice("type", ("number", "text")):
        return declared == "number"
    if row.has("min") or row.has("maxDelta"):
        return True
    if row.has("initial"):
        return as_number(row.text("initial")) is not None
    return not row.has("budget") and (row.has("max") or row.has("compute"))


def _number(row: Fields, variable: Variable) -> Variable:
    minimum, max_delta, initial = (
        row.number("min") or 0,
        row.number("maxDelta"),
        row.number("initial"),
    )
    if variable.maximum is not None and variable.maximum < minimum:
        row.complain("max", _("“max” is below “min”, which is 0 unless it is given."))
    if max_delta is not None and max_delta <= 0:
        row.complain("maxDelta", _("“%(key)s” must be above 0."))
    if variable.writer in ("model", "judge") and variable.maximum is None and max_delta is None:
        wording = _("With neither “max” nor “maxDelta”, a model can make this number huge.")
        row.complain("key", wording, code="unbounded", severity="warning")
    initial = max(minimum, min(0, variable.maximum or 0)) if initial is None else initial
    return replace(variable, initial=initial, minimum=minimum, max_delta=max_delta)


def _text(row: Fields, variable: Variable) -> Variable:
    budget = row.number("budget")
    for key, length in (("max", variable.maximum), ("budget", budget)):
        if length is not None and not 1 <= length <= MAX_LENGTH:
            wording = _("For a text, “%(key)s” is a length from 1 to %(limit)s.")
            row.complain(key, wording, limit=MAX_LENGTH)
    # A soft limit needs room above it, or nothing would ever be over it.
    maximum = variable.maximum or (budget and 2 * budget)
    return replace(
        variable, initial=row.text("initial"), maximum=maximum, budget=int(budget or 0) or None
    )


def _decay(decay: Fields, variable: Variable) -> Decay | None:
    to: Value | None = decay.number("to") if variable.is_number else decay.text("to")
    wording = _("“halfLife” must be a length of time with its unit, such as 30m, 2h or 1d.")
    half_life = decay.parsed("halfLife", parse_duration, wording)
    if not decay.has("halfLife"):
        decay.complain("halfLife", wording)
    rest = variable.clamp(to) if decay.has("to") and to is not None else variable.initial
    decay.warn_of_unread()
    return Decay(rest, half_life) if half_life else None
