"""Runs what was imported through the ordinary engine."""

from datetime import UTC, datetime
from types import SimpleNamespace

from chatsettings.core import messages
from chatsettings.core.documents import parse_setting
from chatsettings.core.injections import inject
from chatsettings.core.prompts import Place, PromptVariables, render_prompt
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import State
from tests.transfer.making import card, read

NOW = datetime(2027, 3, 1, 18, 30, tzinfo=UTC)
VARIABLES = PromptVariables("Ming", "Wren", NOW)


def rulebook(content):
    return Rulebook([parse_setting(read(content).content.document)])


def injected(lore, *texts, state=None, random=0.5):
    history = [SimpleNamespace(source="user", text=text) for text in texts]
    options = {"reader": "Wren", "random": random, "context_tokens": 32_000}
    return inject(rulebook(lore), state or State(), history, VARIABLES, **options)


def fired(lore, *texts, **options):
    return [one.text for one in injected(lore, *texts, **options).injections]


def entry(key, content="Lore", **fields):
    return {"key": key, "content": content, **fields}


def seen(scripts, text, channel="user", depth=0, source="character", name="Wren"):
    rules = rulebook(scripts)
    message = messages.Message(source, name, text, NOW, user_name="Ming", character_name=name)
    written = messages.write(rules, State(), message, writer="Ming", people=[], characters=[])
    return messages.read(
        rules, message, written.state, written.effect, channel, "Ming", depth=depth
    ).text


def greeting(text, seed="a", **fields):
    definition = read(card(first_mes=text, **fields)).content.definition
    rules = Rulebook([parse_setting(one) for one in definition.settings])
    source = "".join(definition.greetings)
    shown, effect = render_prompt(source, Place.GREETING, VARIABLES, rules, State(), seed=seed)
    return shown, rules.values(State().after(effect))
