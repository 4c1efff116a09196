"""ChatLuna's older presets, in YAML: lifelike characters, and plain lists of prompts."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from characters.core.presets import rewrite_preset
from chatsettings.core.documents import INJECTIONS
from chatsettings.core.language.places import Place
from chatsettings.core.schema import Count
from rpstudio.problems import gettext_noop as _
from rpstudio.problems import refuse_errors
from rpstudio.transfer.core.contents import Character, Definition
from rpstudio.transfer.core.foreign import Foreign, Json, Keyword, Several, Text, Words, keyword
from rpstudio.transfer.core.lorebooks import BEFORE_THE_CHAT, Lorebook, book_of, lore_of
from rpstudio.transfer.core.macros.translation import Macros
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.core.presets import preset_of, template_problems
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.settings import gathered, is_empty

#: Doubled braces are ordinary text in these files.
VARIABLE = re.compile(r"(?<!\{)\{([A-Za-z_]\w*(?:[ :(][^{}\n]{0,200})?)\}(?!\})")
VARIABLES = {
    **dict.fromkeys(("name", "bot"), "{{Target}}"),
    **dict.fromkeys(("user", "sender"), "{{User}}"),
    **dict.fromkeys(("date", "time", "isodate", "isotime"), "{{DateTime}}"),
    "weekday": "{{DayOfWeek}}",
}
Role = Literal["system", "user", "human", "assistant", "ai", "model"]
SPEAKERS = {"user": "{{User}}", "human": "{{User}}"}


class CharacterPreset(Foreign):
    synonyms = {"mute_keywords": "mute_keyword"}

    name: str = ""
    system: Text = ""
    nick_name: Words = []
    mute_keyword: Words = []
    input: Text = ""


class Prompt(Foreign):
    role: Annotated[Role, BeforeValidator(keyword)] = "system"
    content: Text = ""
    type: Keyword = ""


class AuthorsNote(Foreign):
    synonyms = {"insertion_frequency": "insert_frequency"}

    content: Text = ""
    insert_depth: Count = 0
    insert_position: Keyword = "in_chat"
    insert_frequency: Count = 1


class PlainPreset(Foreign):
    synonyms = {"author_notes": "authors_note"}
    idle = frozenset({"version"})

    keywords: Words = []
    prompts: Several[Any] = []
    world_lores: Several[Json] = []
    authors_note: Json = {}


class _Variables(Macros):
    def template(self, text: str, place: Place, groups: object = ()) -> str:
        parts, plain = [], ""
        for index, part in enumerate(VARIABLE.split(text)):
            if index % 2 == 0:
                plain += part
            elif part in VARIABLES:
                parts += [place.literal(plain), VARIABLES[part]]
                plain = ""
            else:
                self.note_unknown(f"{{{part}}}")
                plain += f"{{{part}}}"
        return "".join(parts) + place.literal(plain)

    def template_and_statements(self, text: str, place: Place) -> tuple[str, str]:
        return self.template(text, place), ""


def read_chatluna(reading: Reading, data: Json) -> Character:
    reading.original = data
    read = _plain if "prompts" in data else _character
    definition = read(reading, data, _Variables(reading.notes))
    refuse_errors(template_problems(definition.preset))
    return Character(definition)


def _character(reading: Reading, data: Json, macros: Macros) -> Definition:
    preset = CharacterPreset.read(data)
    reading.name = short_name(preset.name) or reading.name
    preset.note_unread(reading.notes)
    if preset.input:
        wording = _(
            "The “input” wrapper is left out: RP Studio lays out the history and teaches the "
            "reply format itself."
        )
        reading.notes.left_out("input", wording)
    values = {"name": reading.name, "nick": preset.nick_name, "mute": preset.mute_keyword}
    body = preset_of(persona=macros.template(preset.system, Place.PERSONA_PROMPT))
    source = rewrite_preset(body, {key: value for key, value in values.items() if value})
    return Definition(name=reading.name, preset=source)


def _plain(reading: Reading, data: Json, macros: Macros) -> Definition:
    preset = PlainPreset.read(data)
    reading.name = short_name("".join(preset.keywords[:1])) or reading.name
    preset.note_unread(reading.notes)
    prompts = [Prompt.read(one, f"prompts[{index}]") for index, one in enumerate(preset.prompts)]
    spoken = [prompt for prompt in prompts if prompt.role != "system"]
    is_lone = len(spoken) == 1 and spoken[0].role not in SPEAKERS
    system, examples, greetings = [], [], []
    for prompt in (prompt for prompt in prompts if prompt.content.strip()):
        template = macros.template(prompt.content.strip(), Place.PERSONA_PROMPT)
        if prompt.type == "first_message" or (is_lone and prompt.role != "system"):
            greetings.append(template)
        elif prompt.role == "system":
            system.append(template)
        else:
            examples.append(f"{SPEAKERS.get(prompt.role, '{{Target}}')}: {template}")

    lore = lore_of(_lorebook(preset.world_lores, reading.notes), macros, "world_lores")
    notes = list(_authors_note(preset.authors_note, macros, reading.notes))
    setting = gathered(reading.name, macros, lore, notes=notes)
    reading.count(setting, injections=len(setting.get(INJECTIONS, ())) - len(notes))
    reading.counts["greetings"] = len(greetings)
    return Definition(
        name=reading.name,
        preset=preset_of(persona="\n\n".join(system), example="\n".join(examples)),
        greetings=greetings,
        tags=", ".join(preset.keywords[1:])[:1000],
        settings=[] if is_empty(setting) else [setting],
    )


def _lorebook(lores: list[Json], notes: Notes) -> Lorebook:
    """An item without keywords is no entry: it holds the defaults of the others."""
    defaults: Json = {}
    for one in (one for one in lores if "keywords" not in one):
        if one.get("content"):
            wording = _("This lore has no keywords, so it is never used: %(names)s.")
            notes.left_out("keyless-lore", wording, one["content"])
        else:
            defaults |= one
    recursive = defaults.pop("recursiveScan", None)
    entries = [defaults | one for one in lores if "keywords" in one]
    return book_of({"entries": entries, "recursive_scanning": recursive}, "world_lores", notes)


def _authors_note(data: Json, macros: Macros, notes: Notes) -> Iterator[Json]:
    note = AuthorsNote.read(data, "authors_note", notes)
    if note.content.strip():
        # Resting for the messages of the rounds between makes it come back every so many.
        rest = {"cooldown": note.insert_frequency * 2 - 1} if note.insert_frequency > 1 else {}
        yield {
            "title": "authors_note",
            "template": macros.template(note.content.strip(), Place.INJECTION),
            "depth": note.insert_depth if note.insert_position == "in_chat" else BEFORE_THE_CHAT,
            "enabled": note.insert_frequency > 0,
            **rest,
        }
