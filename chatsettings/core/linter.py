"""Warnings about a setting that is valid, but cannot be doing what its creator meant."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from chatsettings.core import limits
from chatsettings.core.checks import about, templates_of, under
from chatsettings.core.documents import Document, entries_of, parse_setting
from chatsettings.core.failures import Failure, excerpt, warning
from chatsettings.core.language import lints
from chatsettings.core.language.expressions import names_in
from chatsettings.core.language.templates import Assignment, Command, has_output
from chatsettings.core.patterns.matching import Budget, Match, Pattern
from chatsettings.core.patterns.tree import can_be_empty
from chatsettings.core.schema import Injection, Part, Rule, Setting, StateField
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

#: An ordinary message, to see what a pattern does with one.
PROBE = "Hello, 你好!"
#: What JSON makes of `\b` and `\f` when their backslash is not doubled.
LOST_BACKSLASH = re.compile("[\b\f]")
#: A mark such as `[gift]` or `[fare (\d+)]`, typed as it stands in a message.
BARE_MARK = re.compile(r"\[(?![^\]]*\w-\w)[^\W\d_]{2}[^\[\]]*\]")
LAYOUT_BREAK = re.compile(r"\{\{\s*(?:if|elseif|else|when)\b[^{}]*\}\}\r?\n", re.IGNORECASE)


def lint(setting: Setting) -> list[Problem]:
    """Every warning, those found while reading the setting included. A sound one has none."""
    linter = _Linter(setting)
    found = (
        problem
        for path, part in entries_of(setting)
        for problem in about(part, path, linter.check(part))
    )
    return [*setting.warnings, *islice(found, limits.PROBLEMS)]


def review(document: Document) -> Sequence[Problem]:
    """All that there is to say about a document: its errors, or else its warnings."""
    try:
        return lint(parse_setting(document))
    except Refused as refusal:
        return refusal.problems


def lint_for_private_chats(setting: Setting) -> Iterator[Problem]:
    """Further warnings, for a setting that is mounted on a persona and on no group."""
    wording = _("Only groups have a director, so this rule never runs in a private chat.")
    for path, part in entries_of(setting):
        if isinstance(part, Rule) and part.enabled and part.source_type == "system":
            yield from about(part, path, [warning("lint.no-director", wording).under("sourceType")])


class _Linter:
    def __init__(self, setting: Setting) -> None:
        self.domains = {field.id: field.domain for field in setting.fields}
        assignments = [
            node
            for part in setting.rules_and_injections
            for _key, template, _place in (templates_of(part) if part.enabled else ())
            if template.has_statements
            for node in template.every(Assignment)
        ]
        assigned = {node.field for node in assignments}
        self.frozen = {f.id for f in setting.fields if f.visibility == "hidden"} - assigned
        #: Fields that are only ever worked out from their own earlier value.
        self.running = assigned - {node.field for node in assignments if not _adds_up(node)}
        self.budget = Budget(limits.REQUEST_SECONDS)

    def check(self, part: Part) -> Iterator[Problem]:
        match part:
            case StateField(type="enum", enum_options=()):
                wording = _("A choice needs options, or it can never hold a value.")
                yield warning("lint.no-options", wording).under("enumOptions")
            case StateField(type="number", default=None) if part.id in self.running:
                wording = _("Rules add to this number, which fails until it has a starting value.")
                yield warning("lint.no-default", wording).under("defaultValue")
            case Rule(enabled=True):
                yield from self.rule(part)
                yield from self.templates(part, part.pattern)
            case Injection(enabled=True):
                pattern = part.test if isinstance(part.test, Pattern) else None
                yield from _injection(part)
                yield from under("condition", _pattern(pattern) if pattern else ())
                yield from self.templates(part, pattern)

    def templates(self, part: Part, pattern: Pattern | None) -> Iterator[Problem]:
        for key, template, _place in templates_of(part):
            findings = [
                *lints.impossible_values(template, self.domains),
                *(lints.missing_groups(template, pattern.group_names) if pattern else ()),
                *lints.idle_whens(template, self.frozen),
                *(lints.changes_by_reader(template) if isinstance(part, Rule) else ()),
                *lints.stale_reads(template),
            ]
            distinct = {(problem.code, at): (problem, at) for problem, at in findings}
            for problem, at in islice(distinct.values(), limits.PROBLEMS):
                yield problem.at(template.source, at).under(key)

    def rule(self, rule: Rule) -> Iterator[Problem]:
        yield from under("search", _pattern(rule.pattern))
        yield from under("replace", _statements(rule))
        if not rule.target_channels:
            wording = _("This rule does nothing until you choose who it is for.")
            yield warning("lint.no-channels", wording).under("targetChannels")
        if rule.max_depth is not None and rule.max_depth < rule.min_depth:
            wording = _("No message is that new and that old at once, so this rule never runs.")
            yield warning("lint.no-depth", wording).under("maxDepth")
        layout = LAYOUT_BREAK.search(rule.replace)
        if layout and "\\n" in rule.replace and not rule.escape_newline_only:
            wording = _(
                "The line breaks in this template go into the message, as well as each \\n. "
                "If they are only layout, say so in the rule's options (escapeNewlineOnly)."
            )
            problem = warning("lint.layout-breaks", wording)
            yield problem.at(rule.replace, layout.start()).under("replace")
        yield from under("search", self.reach(rule))

    def reach(self, rule: Rule) -> Iterator[Problem]:
        heard = rule.source_type == "user" and "character" in rule.target_channels
        if heard and rule.reaches(0) and not has_output(rule.template.every_node):
            covered = sum(match.end - match.start for match in self.probe(rule))
            if covered == len(PROBE):
                wording = _(
                    "This hides all that a person writes from the character, who then never "
                    "replies."
                )
                yield warning("lint.hides-everything", wording)
        adds_up = any(map(_adds_up, rule.template.every(Assignment)))
        if adds_up and can_be_empty(rule.pattern.tree) and len(self.probe(rule)) > 1:
            wording = _(
                "This pattern also matches where there is no text, so the change is made several "
                "times in one message. Use + in place of *, or replace only the first match."
            )
            yield warning("lint.counts-twice", wording)

    def probe(self, rule: Rule) -> list[Match]:
        with suppress(Failure):
            return rule.pattern.find(PROBE, self.budget, every=rule.is_global)
        return []


def _adds_up(node: Assignment) -> bool:
    return node.field in names_in(node.expression)


def _statements(rule: Rule) -> Iterator[Problem]:
    statements = (n for n in rule.template.every_node if isinstance(n, Assignment | Command))
    if not (first := next(statements, None)):
        return
    if "user" not in rule.target_channels:
        wording = _(
            "{{set}} and {{command}} never run here. The rule has to apply to what people see "
            "(the user channel) too."
        )
    elif not rule.reaches(0):
        wording = _("{{set}} and {{command}} never run here: the rule skips the newest message.")
    else:
        return
    yield warning("lint.statement-never-runs", wording).at(rule.replace, first.at)


def _pattern(pattern: Pattern) -> Iterator[Problem]:
    for at in pattern.idle_escapes[: limits.PROBLEMS]:
        wording = _("In Dart and JavaScript, \\%(letter)s here is only the letter %(letter)s.")
        problem = warning("lint.idle-escape", wording, letter=pattern.source[at + 1])
        yield problem.at(pattern.source, at)
    if BARE_MARK.fullmatch(pattern.source):
        wording = _(
            "Square brackets mean any one of the characters inside them. To find the mark with "
            "its brackets, write %(fix)s."
        )
        yield warning("lint.bare-mark", wording, fix=f"\\[{excerpt(pattern.source[1:-1], 80)}\\]")
    if lost := LOST_BACKSLASH.search(pattern.source):
        wording = _("A backslash was lost here. In JSON, write \\\\b for \\b.")
        yield warning("lint.lost-backslash", wording).at(pattern.source, lost.start())


def _injection(injection: Injection) -> Iterator[Problem]:
    if injection.condition_type == "none" and injection.condition.strip():
        wording = _("This condition is ignored: the injection goes in always (conditionType none).")
        yield warning("lint.idle-condition", wording).under("condition")
    if injection.keys is not None and not injection.primary:
        wording = _("This entry waits for a key but has none, so it never goes in.")
        yield warning("lint.no-keys", wording).under("keys")
