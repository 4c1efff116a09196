"""What a valid template says that its author cannot have meant."""

from collections.abc import Collection, Iterator, Mapping

from chatsettings.core.failures import Failure, as_warning, excerpt, warning
from chatsettings.core.language.evaluation import ORDERING, evaluate
from chatsettings.core.language.expressions import (
    Call,
    Chain,
    Constant,
    Expression,
    Name,
    names_in,
    parts,
)
from chatsettings.core.language.places import BUILT_INS, MATCH_NAME
from chatsettings.core.language.templates import (
    Assignment,
    Block,
    Capture,
    Output,
    Template,
    expressions_of,
    has_output,
    has_statements,
)
from chatsettings.core.language.values import Domain, as_number, quoted
from rpstudio.problems import Problem
from rpstudio.problems import gettext_noop as _

#: A warning and its offset in the template.
Finding = tuple[Problem, int]

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
CLOCK_NAMES = ("datetime", "dayofweek")


def impossible_values(template: Template, domains: Mapping[str, Domain]) -> Iterator[Finding]:
    """Sums that always fail, and values that a field is given or compared with but cannot hold."""
    for node in template.every(Assignment):
        if node.field in domains and _is_fixed(node.expression):
            try:
                domains[node.field].fit(evaluate(node.expression, {}))
            except Failure as failure:
                yield as_warning(failure.problem), node.expression.at
    for part in template.every_part:
        if problem := _impossible(part, domains):
            yield problem, part.at


def missing_groups(template: Template, groups: Collection[str]) -> Iterator[Finding]:
    named = [p for p in template.every_part if isinstance(p, Name) and MATCH_NAME.fullmatch(p.name)]
    uses: list[Capture | Name] = [*template.every(Capture), *named]
    for use in uses:
        if use.name not in groups:
            wording = _(
                "%(name)s names a group that the pattern lacks: it has %(count)s. "
                "Brackets make a group, and $$ is a plain dollar sign."
            )
            blanks = {"name": excerpt(use.spelling), "count": len(groups) - 1}
            yield warning("lint.missing-group", wording, **blanks), use.at


def idle_whens(template: Template, frozen: Collection[str]) -> Iterator[Finding]:
    """`frozen` are the fields that nothing changes."""
    for block in template.every(Block):
        fields = {n for n in block.watches - BUILT_INS if not MATCH_NAME.fullmatch(n)}
        if block.keyword != "when" or template.problems or not fields.issubset(frozen):
            continue
        if fields:
            wording = _(
                "This {{when}} never fires: it waits for %(fields)s to change, "
                "which is hidden and which no rule sets."
            )
        else:
            wording = _("This {{when}} never fires: it names no field to wait for. Use {{if}}.")
        yield warning("lint.when-never-fires", wording, fields=", ".join(sorted(fields))), block.at


def changes_by_reader(template: Template) -> Iterator[Finding]:
    for block in template.every(Block):
        if "readername" in _tested(block) and has_statements(block.inside()):
            wording = _(
                "{{set}} and {{command}} run once, when the message is written, and ReaderName is "
                "then the person's name. They do not run for each reader."
            )
            yield warning("lint.statement-by-reader", wording), block.at


def stale_reads(template: Template) -> Iterator[Finding]:
    """Text is worked out after every `set`, wherever in the template that stands."""
    last_set = {node.field: node.at for node in template.every(Assignment)}
    for output in template.every(Output) if last_set else ():
        for name in sorted(names_in(output.expression)):
            if last_set.get(name, 0) > output.at:
                wording = _(
                    "This shows %(field)s as it is after the {{set}} further on, not before it. "
                    "Move the {{set}} to the front to make that plain."
                )
                yield warning("lint.read-before-set", wording, field=name), output.at
    for block in template.every(Block) if last_set else ():
        changed = {node.field for node in block.inside() if isinstance(node, Assignment)}
        said = (node for node in block.inside() if not (isinstance(node, str) and node.isspace()))
        if (both := changed & _tested(block)) and has_output(said):
            wording = _(
                "This block changes %(field)s, and its text is chosen after that change, so it may "
                "never show. Set a hidden switch here, and put the text in {{when switch}}."
            )
            yield warning("lint.undoes-own-condition", wording, field=min(both)), block.at


def changing_names(template: Template, fields: Collection[str]) -> Iterator[Finding]:
    """For a prompt, which the provider keeps in its cache only while it stays the same."""
    seen = set()
    for part in template.every_part:
        if isinstance(part, Name) and part.name not in seen:
            seen.add(part.name)
            if part.name in CLOCK_NAMES or part.name in fields:
                wording = _(
                    "%(name)s changes during a chat. Each time it does, the provider reads the "
                    "whole prompt anew, which is slower and costs more. Move it to an injection "
                    "or a message rule."
                )
                yield warning("lint.breaks-cache", wording, name=part.spelling), part.at


def _tested(block: Block) -> set[str]:
    return {name for condition in expressions_of(block) for name in names_in(condition)}


def _is_fixed(expression: Expression) -> bool:
    return not any(isinstance(part, Name | Call) for part in parts(expression))


def _impossible(part: Expression, domains: Mapping[str, Domain]) -> Problem | None:
    try:
        match part:
            case Call("randomint" | "roll", arguments) if all(map(_is_fixed, arguments)):
                evaluate(part, {"random": 0})
            case Chain(operands, operators) if "/" in operators:
                for symbol, divisor in zip(operators, operands[1:], strict=True):
                    if _is_fixed(divisor):
                        evaluate(Chain((Constant(1, 0), divisor), (symbol,), 0), {})
            case Chain((left, right), (symbol,)) if symbol in MIRRORED:
                return _never(left, symbol, right, domains) or _never(
                    right, MIRRORED[symbol], left, domains
                )
    except Failure as failure:
        return as_warning(failure.problem)
    return None


def _never(
    field: Expression, symbol: str, other: Expression, domains: Mapping[str, Domain]
) -> Problem | None:
    """For a field that is compared with a fixed value. Raises `Failure` for one it cannot hold."""
    if not (isinstance(field, Name) and field.name in domains and _is_fixed(other)):
        return None
    domain, value = domains[field.name], evaluate(other, {})
    if value is None:
        return None
    if domain.type == "boolean" and not isinstance(value, bool):
        wording = _("%(field)s is true or false, and never %(value)s. Write it without quotes.")
        return warning("lint.never-true", wording, field=field.name, value=quoted(value))
    if symbol in ("==", "!=") or domain.type == "number":
        domain.fit(value)
    if domain.type != "number" or symbol == "!=" or (number := as_number(value)) is None:
        return None
    # If neither the nearest value that it can hold nor a neighbour of that passes, none does.
    nearest = [domain.clamp(number + step * (1 + abs(number))) for step in (-1, 0, 1)]
    if any(ORDERING[symbol](n, number) if symbol in ORDERING else n == number for n in nearest):
        return None
    wording = _("This is never true: %(field)s does not go past %(limit)s.")
    return warning("lint.never-true", wording, field=field.name, limit=nearest[1])
