"""What a well-shaped field, rule or injection can still get wrong."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

from chatsettings.core.failures import Failure, as_warning, excerpt, nearest, warning
from chatsettings.core.language.places import MATCH_NAME, RESERVED, Place, errors_in, unknown_names
from chatsettings.core.language.templates import Template
from chatsettings.core.language.values import quoted, same
from chatsettings.core.schema import Injection, Part, Rule, StateField, keys_of
from chatsettings.core.shapes import AT_LEAST, EMPTY
from rpstudio.problems import Problem, Translate
from rpstudio.problems import gettext_noop as _

ID = re.compile(r"[a-z][a-z0-9_]*")


@dataclass(frozen=True, slots=True)
class TitledProblem(Problem):
    """People know a rule by its title, and not by its place in a list."""

    title: str = ""

    def message(self, translate: Translate = str) -> str:
        return ": ".join(filter(None, (self.title, Problem.message(self, translate))))


def is_free_id(name: str) -> bool:
    return bool(ID.fullmatch(name)) and name not in RESERVED and not MATCH_NAME.fullmatch(name)


def untitled(problem: Problem) -> Problem:
    """For showing beside the entry itself."""
    return replace(problem, title="") if isinstance(problem, TitledProblem) else problem


def templates_of(part: Part) -> Iterator[tuple[str, Template, Place]]:
    """Each template with the key that holds it."""
    if isinstance(part, Rule):
        yield "replace", part.template, Place.RULE
    elif isinstance(part, Injection):
        yield "template", part.template, part.place
        if part.statements:
            yield "onUse", part.statements, Place.ON_USE


def under(path: str, problems: Iterable[Problem]) -> Iterator[Problem]:
    return (problem.under(path) for problem in problems)


def about(part: Part, path: str, problems: Iterable[Problem]) -> Iterator[Problem]:
    title = excerpt(part.title) if isinstance(part, Rule | Injection) else ""
    for problem in under(path, problems):
        yield TitledProblem(**asdict(problem), title=title) if title else problem


def errors(part: Part, fields: Collection[str]) -> Iterator[Problem]:
    match part:
        case StateField():
            yield from _field_errors(part)
        case Rule():
            yield from _rule_errors(part)
        case Injection() if part.condition_type != "none":
            yield from _condition_errors(part)
    for key, template, place in templates_of(part):
        yield from under(key, errors_in(template, place, fields))


def warnings(part: Part, fields: Collection[str]) -> Iterator[Problem]:
    for key in part.model_extra or ():
        if meant := _meant_key(type(part), key[:50]):
            wording = _("%(key)s is kept, but does nothing. Did you mean %(meant)s?")
            yield warning("setting.unknown-key", wording, key=key[:50], meant=meant).under(key)
    if isinstance(part, StateField):
        yield from under("defaultValue", _default_warnings(part))
    if isinstance(part, Injection):
        for name, keys in (("keys", part.primary), ("secondaryKeys", part.secondary)):
            wording = _("%(key)s is not a valid pattern, so it is looked for as plain text.")
            for broken in (key.text for key in keys if key.failure):
                yield warning("key.not-a-pattern", wording, key=excerpt(broken)).under(name)
    for key, template, place in templates_of(part):
        yield from under(key, unknown_names(template, place, fields))


def _field_errors(field: StateField) -> Iterator[Problem]:
    if not ID.fullmatch(field.id):
        wording = _(
            "%(id)s cannot be an id. Begin with a small letter, and use only a to z, digits and _."
        )
        yield Problem("field.bad-id", wording, {"id": quoted(field.id)}, path="id")
    elif not is_free_id(field.id):
        wording = _("%(id)s already means something in templates. Choose another id.")
        yield Problem("field.reserved-id", wording, {"id": excerpt(field.id)}, path="id")
    low, high = field.min_value, field.max_value
    if field.type == "number" and low is not None and high is not None and low > high:
        wording = _("The highest value is below the lowest.")
        yield Problem("field.empty-range", wording, path="maxValue")


def _default_warnings(field: StateField) -> Iterator[Problem]:
    if field.default_value == "":
        return
    try:
        if not same(field.domain.fit(field.default_value), field.default_value):
            wording = _("The default %(given)s is read as %(used)s.")
            given, used = quoted(field.default_value), quoted(field.default)
            yield warning("field.default-changed", wording, given=given, used=used)
    except Failure as failure:
        yield as_warning(failure.problem)


def _rule_errors(rule: Rule) -> Iterator[Problem]:
    try:
        rule.pattern  # noqa: B018
    except Failure as failure:
        yield failure.within(rule.search).under("search")


def _condition_errors(injection: Injection) -> Iterator[Problem]:
    if not injection.source_types:
        yield Problem("value.invalid", EMPTY, path="sourceTypes")
    if (rounds := injection.recent_round_count) < 1:
        blanks = {"found": rounds, "limit": 1}
        yield Problem("value.invalid", AT_LEAST, blanks, path="recentRoundCount")
    try:
        if not injection.condition.strip():
            raise Failure("value.invalid", EMPTY)
        injection.test  # noqa: B018
    except Failure as failure:
        yield failure.within(injection.condition).under("condition")


@lru_cache(maxsize=1024)
def _meant_key(kind: type[Part], key: str) -> str | None:
    return nearest(key, keys_of(kind).values(), 0.8)
