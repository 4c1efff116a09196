"""Variables that the site works out itself, from an expression."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache

from characters.core.status.variables import Value, Variable
from characters.core.status.writing import Change, Reader, Written
from chatsettings.core.failures import as_warning
from chatsettings.core.language.evaluation import evaluate
from chatsettings.core.language.expressions import names_in, parse_expression
from chatsettings.core.language.values import as_text, require_number
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

FACTS = ("MessageCount", "IdleMinutes", "Hour")

_parsed = lru_cache(maxsize=1024)(parse_expression)


def check_expression(source: str, keys: Collection[str]) -> list[Problem]:
    try:
        unknown = names_in(_parsed(source)) - {*keys, *map(str.lower, FACTS)}
    except Refused as refused:
        return list(refused.problems)
    wording = _("“%(name)s” is neither a status variable nor one of: %(facts)s.")
    return [
        Problem("status.unknown-name", wording, {"name": name, "facts": ", ".join(FACTS)})
        for name in sorted(unknown)
    ]


def names_used(variables: Iterable[Variable]) -> set[str]:
    """In lower case."""
    return {name for each in variables if each.compute for name in names_in(_parsed(each.compute))}


def compute(
    variables: Sequence[Variable],
    value_of: Reader,
    facts: Mapping[str, float],
    *,
    private: bool,
    answering: Hashable,
) -> Written:
    """In the order declared, each expression seeing the results of those above it."""

    def whose(variable: Variable) -> Hashable | None:
        return answering if variable.per_person else None

    names: dict[str, Value] = {name.lower(): value for name, value in facts.items()}
    names |= {variable.key.lower(): value_of(variable, whose(variable)) for variable in variables}
    written = Written([], [])
    for variable in variables:
        if not variable.compute or (private and variable.is_public_text):
            continue
        before = names[variable.key.lower()]
        try:
            names[variable.key.lower()] = after = _result(variable, before, names)
        except Refused as refused:
            written.ignored.extend(as_warning(p).under(variable.key) for p in refused.problems)
            continue
        if after != before:
            written.changes.append(Change(variable, whose(variable), before, after))
    return written


def _result(variable: Variable, before: Value, names: Mapping[str, Value]) -> Value:
    result = evaluate(_parsed(variable.compute), names)
    if isinstance(before, str):
        return variable.clamp(as_text(result))
    number = float(result) if isinstance(result, bool) else require_number(result)
    return variable.clamp(variable.within_reach(number, before))
