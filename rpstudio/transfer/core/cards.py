"""Character cards, from the first flat ones to V3."""

import re
from collections.abc import Iterator
from typing import Any

from chatsettings.core.documents import INJECTIONS, Document
from chatsettings.core.failures import Failure
from chatsettings.core.language.places import Place
from chatsettings.core.schema import Count
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.contents import Definition
from rpstudio.transfer.core.foreign import Foreign, Json, Keyword, Several, Text, Words
from rpstudio.transfer.core.lorebooks import DEPTH, book_of, lore_of, note_role
from rpstudio.transfer.core.macros.translation import Macros
from rpstudio.transfer.core.macros.variables import optional_in
from rpstudio.transfer.core.markup import shown_as_panel
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.notes import LEFT_OUT
from rpstudio.transfer.core.presets import preset_of, template_problems
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.scripts import from_risu, rules_of
from rpstudio.transfer.core.settings import gathered, is_empty

#: The key among a card's extensions that holds the persona as it is here.
OUR_EXTENSION = "rpstudio"
#: The field that most of each section of the preset comes from.
MAIN_FIELDS = {
    "persona": "description",
    "example": "mes_example",
    "context": "post_history_instructions",
}
#: The macros that stand for each field.
BORROWED = {
    "description": ("description", "chardescription"),
    "personality": ("personality", "charpersonality"),
    "scenario": ("scenario", "charscenario"),
    "mes_example": ("mesexamples", "mesexamplesraw"),
    "system_prompt": ("charprompt",),
    "post_history_instructions": ("charinstruction", "charjailbreak"),
    "first_mes": ("greeting", "charfirstmessage"),
    "creator_notes": ("creatornotes", "charcreatornotes"),
    "character_version": ("version", "charversion", "char_version"),
}
NEW_EXAMPLE, EXAMPLE_HEADING = re.compile("<START>", re.IGNORECASE), "[Example conversation]"
NOTE_TITLE = "Character's note"
#: What SillyTavern writes in every card whose author has not chosen.
USUAL_TALKATIVENESS = "0.5"


class DepthPrompt(Foreign):
    prompt: Text = ""
    depth: Count = DEPTH
    role: Keyword = "system"


class Extensions(Foreign):
    idle = frozenset({"fav"})

    depth_prompt: Json = {}
    regex_scripts: Several[Any] = []
    world: str = ""
    talkativeness: str = USUAL_TALKATIVENESS
    risuai: Json = {}
    rpstudio: Json = {}


class Card(Foreign):
    synonyms = {
        "char_name": "name",
        "char_persona": "description",
        "char_greeting": "first_mes",
        "world_scenario": "scenario",
        "example_dialogue": "mes_example",
        "creatorcomment": "creator_notes",
    }
    idle = frozenset(
        {"avatar", "chat", "create_date", "creation_date", "modification_date", "fav", "metadata"}
        | {"source", "creator_notes_multilingual", "talkativeness", "spec", "spec_version"}
    )

    name: str = ""
    nickname: str = ""
    description: Text = ""
    personality: Text = ""
    scenario: Text = ""
    mes_example: Text = ""
    system_prompt: Text = ""
    post_history_instructions: Text = ""
    first_mes: Text = ""
    alternate_greetings: Several[Text] = []
    creator_notes: Text = ""
    creator: str = ""
    character_version: str = ""
    tags: Words = []
    character_book: Json | list[Any] = {}
    assets: Several[Any] = []
    extensions: Json | list[Any] = {}

    @property
    def greetings(self) -> list[str]:
        return [text for text in (self.first_mes, *self.alternate_greetings) if text.strip()]


def is_card(data: Json) -> bool:
    fields = Card.respelled(card_data(data))
    told = fields.keys() & {"first_mes", "personality", "scenario", "mes_example"}
    blank = "first_mes" in data or fields.keys() == {"name", "description"}
    return str(data.get("spec")).startswith("chara_card") or bool(told or blank)


def card_data(card: Json) -> Json:
    """What is under `data` wins over the copies that older programs read at the top."""
    if not isinstance(card.get("data"), dict):
        return card
    passed_over = {"data", "json_data", *Card.idle, *Card.synonyms}
    return {key: one for key, one in card.items() if one and key not in passed_over} | card["data"]


def extensions_of(card: Card, reading: Reading) -> Extensions:
    return Extensions.read(card.extensions or {}, "extensions", reading.notes)


def define(reading: Reading, card: Card, extensions: Extensions) -> Definition:
    if not (name := short_name(card.name)):
        wording = _("The card has no name.")
        raise Refused(Problem("card.no-name", wording, path="name"))
    limits.require_count(len(card.greetings), limits.GREETINGS, "alternate_greetings")
    texts = {macro: getattr(card, key) for key, macros in BORROWED.items() for macro in macros}
    optional = optional_in(card.model_dump_json(exclude={"assets"}))
    macros = Macros(reading.notes, short_name(card.nickname), texts, optional)
    preset, statements = _preset(card, macros)
    greetings = list(_greetings(card, macros))
    # Mounted on a group, the lore is still about this character, whoever is replying.
    macros.character = macros.character or name
    setting = _setting(reading, card, extensions, macros, statements)
    refuse_errors(template_problems(preset))
    _note_the_rest(reading, card, extensions)
    reading.counts["greetings"] = len(greetings)
    return Definition(
        name=name,
        preset=preset,
        greetings=greetings,
        about=_about(card),
        tags=", ".join(card.tags)[:1000],
        rating="mature" if "nsfw" in map(str.casefold, card.tags) else "general",
        settings=[] if is_empty(setting) else [setting],
    )


def _greetings(card: Card, macros: Macros) -> Iterator[str]:
    for number, text in enumerate(card.greetings, 1):
        try:
            yield macros.template(shown_as_panel(text, card.name, macros.notes), Place.GREETING)
        except Failure:
            macros.notes.left_out("greeting", _("These greetings are too long: %(names)s."), number)


def _preset(card: Card, macros: Macros) -> tuple[str, str]:
    personality = card.personality.strip() and f"{{{{char}}}}'s personality: {card.personality}"
    scenario = card.scenario.strip() and f"Scenario: {card.scenario}"
    examples = filter(None, map(str.strip, NEW_EXAMPLE.split(card.mes_example)))
    parts = {
        "persona": (card.system_prompt, card.description, personality, scenario),
        "example": [f"{EXAMPLE_HEADING}\n{example}" for example in examples],
        "context": (card.post_history_instructions,),
    }
    sections, statements = {}, ""
    for name, texts in parts.items():
        text = "\n\n".join(filter(None, map(str.strip, texts)))
        try:
            sections[name], more = macros.template_and_statements(text, Place.PERSONA_PROMPT)
        except Failure as failure:
            raise Refused(failure.problem.under(MAIN_FIELDS[name])) from None
        statements += more
    return preset_of(**sections), statements


def _setting(
    reading: Reading, card: Card, extensions: Extensions, macros: Macros, statements: str
) -> Document:
    book = book_of(card.character_book, "character_book", reading.notes)
    lore = lore_of(book, macros, "character_book")
    risu = extensions.risuai.get("customScripts")
    scripts = extensions.regex_scripts or [
        from_risu(one) for one in (risu if isinstance(risu, list) else ()) if isinstance(one, dict)
    ]
    rules, faults = rules_of(scripts, macros, "extensions.regex_scripts")
    reading.notes.warn(faults, LEFT_OUT)
    notes = list(_notes(extensions, macros, statements))
    name = short_name(book.name) or short_name(card.name)
    document = gathered(name, macros, lore, rules, notes)
    reading.count(document, rules=len(scripts), injections=len(lore.get(INJECTIONS, ())))
    return document


def _notes(extensions: Extensions, macros: Macros, statements: str) -> Iterator[Json]:
    note = DepthPrompt.read(extensions.depth_prompt, "extensions.depth_prompt", macros.notes)
    template, more = macros.template_and_statements(note.prompt.strip(), Place.INJECTION)
    if template or statements or more:
        note_role(note.role, NOTE_TITLE, macros.notes)
        changes = {"onUse": statements + more} if statements or more else {}
        always = {"depth": note.depth, "ignoreBudget": True, "excludeRecursion": True}
        yield {"title": NOTE_TITLE, "template": template, **always, **changes}


def _about(card: Card) -> str:
    credit = " · ".join(filter(None, (card.creator.strip(), card.character_version.strip())))
    return "\n\n".join(filter(None, (card.creator_notes.strip(), credit and f"— {credit}")))


def _note_the_rest(reading: Reading, card: Card, extensions: Extensions) -> None:
    card.note_unread(reading.notes)
    extensions.note_unread(reading.notes)
    rest = {key: value for key, value in extensions.risuai.items() if key != "customScripts"}
    if extensions.talkativeness != USUAL_TALKATIVENESS:
        rest["talkativeness"] = True
    Foreign.read(rest).note_unread(reading.notes)
