"""Templates that stand outside a chat setting: prompts and greetings."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, islice
from threading import Lock

from cachetools import LRUCache, cached

from chatsettings.core import limits
from chatsettings.core.language import lints
from chatsettings.core.language.evaluation import SEED, lot
from chatsettings.core.language.places import Place, errors_in, unknown_names
from chatsettings.core.language.rendering import Scope
from chatsettings.core.language.templates import Template
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import Effect, State
from chatsettings.core.variables import PromptVariables
from rpstudio.problems import Problem

__all__ = ["Place", "PromptVariables", "check_template", "render_prompt"]

#: The places that open a request, where a change costs the provider's cache.
CACHED = (Place.PERSONA_PROMPT, Place.GROUP_PROMPT, Place.DIRECTOR_PROMPT)


def check_template(source: str, place: Place, field_ids: Collection[str] = ()) -> list[Problem]:
    """Errors, which should stop a save, and then warnings."""
    template = place.read(source)
    findings = chain(
        lints.impossible_values(template, {}),
        lints.idle_whens(template, ()) if "when" in place.keywords else (),
        lints.changing_names(template, field_ids) if place in CACHED else (),
    )
    return [
        *islice(errors_in(template, place, field_ids), limits.PROBLEMS),
        *islice(unknown_names(template, place, field_ids), limits.PROBLEMS),
        *(problem.at(source, at) for problem, at in islice(findings, limits.PROBLEMS)),
    ]


def render_prompt(
    source: str,
    place: Place,
    variables: PromptVariables,
    book: Rulebook,
    state: State,
    *,
    seed: str = "",
) -> tuple[str, Effect]:
    """The text, and what to record if it is used. `seed` is the chat's own, and fixes every lot.

    It never fails: a broken tag stays as text, and what the place forbids does nothing.
    """
    if "{{" not in source:
        return source, Effect()
    if place is Place.DIRECTOR_PROMPT:
        variables = replace(variables, knowledge_base_count=0, knowledge_entry_titles=())
    names = {**variables.names(), SEED: seed}
    if "Random" in place.names:
        names["random"] = lot(seed, source)
    pending = state.pending if "when" in place.keywords else frozenset()
    template, values = _compiled(source, place), book.values(state)

    changes = {}
    if "set" in place.keywords:
        writing = Scope(names, values, pending, book.domains)
        writing.run(template)
        changes = writing.changes
    scope = Scope(names, values | changes, pending, book.domains)
    text = scope.render(template, len(source) + limits.GROWTH)
    return text, replace(book.changing(changes), used=frozenset(scope.shown))


@cached(LRUCache(4_000_000, getsizeof=lambda template: len(template.source) + 500), lock=Lock())
def _compiled(source: str, place: Place) -> Template:
    return place.read(source)
