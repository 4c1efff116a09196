"""Writes a persona as a V3 card.

The standard fields are for other programs. Any part that is still as it was imported leaves as it
came, with the fields that we do not know. The persona itself rides along in the extensions.
"""

import json
from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from characters.core.presets import parse_preset
from chatsettings.core.documents import INJECTIONS, RULES, parse_setting
from chatsettings.core.language.places import Place
from rpstudio.problems import Refused
from rpstudio.transfer.core import archives, pictures, png
from rpstudio.transfer.core.assets import DEFAULT
from rpstudio.transfer.core.cards import (
    EXAMPLE_HEADING,
    NOTE_TITLE,
    OUR_EXTENSION,
    Card,
    define,
    extensions_of,
)
from rpstudio.transfer.core.characters import ASSET_CHUNK, fingerprint
from rpstudio.transfer.core.contents import Character, Definition, Picture
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.lore_writing import entry_of, scripts_of
from rpstudio.transfer.core.lorebooks import entries_in
from rpstudio.transfer.core.macros.back import with_macros
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.text import json_bytes

PROMPT_FIELDS = (
    "description", "personality", "scenario", "mes_example", "system_prompt",
    "post_history_instructions",
)  # fmt: skip


def write_png(character: Character, original: Json | None = None) -> bytes:
    assets = [_asset(one, f"__asset:{index}") for index, one in enumerate(character.pictures)]
    icon = {"type": "icon", "uri": DEFAULT, "name": "main", "ext": "png"}
    card = _card(character, original or {}, [icon, *assets])
    # Programs that know no V3 look for the older chunk.
    older = card | {"spec": "chara_card_v2", "spec_version": "2.0"}
    texts = {"chara": json_bytes(older), "ccv3": json_bytes(card)}
    texts |= {f"{ASSET_CHUNK}{index}": one.data for index, one in enumerate(character.pictures)}
    ground = pictures.as_png(character.avatar)
    return png.with_texts(ground, {key: b64encode(text) for key, text in texts.items()})


def write_charx(character: Character, original: Json | None = None) -> bytes:
    assets = []
    with ZipFile(file := BytesIO(), "w") as archive:
        for index, one in enumerate(filter(None, (character.avatar, *character.pictures))):
            kind = "icon" if one is character.avatar else _type_of(one)
            archive.writestr(path := f"assets/{kind}/images/{index}.{one.extension}", one.data)
            assets.append(_asset(one, f"embeded://{path}") | {"type": kind})
        card = json_bytes(_card(character, original or {}, assets), indent=2)
        archive.writestr(archives.CARD, card, ZIP_DEFLATED)
    return file.getvalue()


def _asset(picture: Picture, uri: str) -> Json:
    return {"type": _type_of(picture), "uri": uri, "name": picture.name, "ext": picture.extension}


def _type_of(picture: Picture) -> str:
    return "emotion" if picture.is_sticker else "other"


def _card(character: Character, original: Json, assets: list[Json]) -> Json:
    now, given, then = character.definition, Card.read(original), _as_imported(original)
    data: Json = {
        "group_only_greetings": [],
        **original,
        **given.model_dump(include={"creator", "character_version"}),
        "name": now.name,
        "creator_notes": given.creator_notes if then and then.about == now.about else now.about,
        "tags": [tag.strip() for tag in now.tags.replace("，", ",").split(",") if tag.strip()],
        "assets": assets,
    }
    if then and then.preset == now.preset:
        data |= given.model_dump(include=set(PROMPT_FIELDS))
    else:
        data |= _prompt_fields(now.preset)
    greetings = given.greetings
    if not then or then.greetings != now.greetings:
        greetings = [with_macros(Place.GREETING.read(text)) for text in now.greetings]
    data |= {"first_mes": "".join(greetings[:1]), "alternate_greetings": greetings[1:]}
    data["extensions"] = dict(given.extensions) if isinstance(given.extensions, dict) else {}
    _add_settings(data, now, then)

    written = Card.read(data)
    data["extensions"][OUR_EXTENSION] = {
        "fingerprint": fingerprint(written, extensions_of(written, Reading(""))),
        "has_avatar": character.avatar is not None,
        "persona": now.model_dump(mode="json", by_alias=True),
    }
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": data}


def _as_imported(original: Json) -> Definition | None:
    with suppress(Refused):
        card, reading = Card.read(original), Reading("")
        return define(reading, card, extensions_of(card, reading))
    return None


def _prompt_fields(source: str) -> Json:
    def text(*sections: str) -> str:
        return with_macros(Place.PERSONA_PROMPT.read("\n\n".join(filter(None, sections))))

    preset = parse_preset(source)
    return dict.fromkeys(PROMPT_FIELDS, "") | {
        "description": text(preset.persona, preset.style),
        "mes_example": text(preset.example).replace(EXAMPLE_HEADING, "<START>"),
        "post_history_instructions": text(preset.context),
    }


def _listed(definition: Definition | None, key: str) -> list[Json]:
    documents = definition.settings if definition else ()
    return [one for document in documents for one in document.get(key) or ()]


def _add_settings(data: Json, now: Definition, then: Definition | None) -> None:
    settings, extensions = [parse_setting(one) for one in now.settings], data["extensions"]
    if not then or _listed(then, RULES) != _listed(now, RULES):
        rules = (rule for setting in settings for rule in setting.rules)
        extensions["regex_scripts"] = [one for rule in rules for one in scripts_of(rule)]

    book = data.pop("character_book", None)
    book = _without_nulls(book) if isinstance(book, dict) else {"entries": book}
    given = [one for _number, one in entries_in(book.get("entries"))]
    imported = _listed(then, INJECTIONS)
    note = imported.pop() if imported and imported[-1]["title"] == NOTE_TITLE else None
    originals = (
        dict(zip(map(_key, imported), given, strict=True)) if len(imported) == len(given) else {}
    )
    current = _listed(now, INJECTIONS)
    if note not in current:
        extensions.pop("depth_prompt", None)
    injections = (injection for setting in settings for injection in setting.injections)
    entries = [
        {"id": index} | _as_given(entry_of(injection), originals.get(_key(written)))
        for index, (written, injection) in enumerate(zip(current, injections, strict=True))
        if written != note
    ]
    if entries:
        recursive = any(setting.recursive_scanning for setting in settings)
        ours = {"name": now.name, "recursive_scanning": recursive, "extensions": {}}
        data["character_book"] = ours | book | {"entries": entries}


def _as_given(entry: Json, original: Any) -> Json:
    """But for a list or a switch that was written as text, which other programs misread."""
    loose = {key for key, value in entry.items() if isinstance(value, list | bool)}
    given = _without_nulls(original).items()
    return entry | {key: one for key, one in given if not (key in loose and isinstance(one, str))}


def _key(injection: Json) -> str:
    return json.dumps(injection, sort_keys=True)


def _without_nulls(record: Any) -> Json:
    items = record.items() if isinstance(record, dict) else ()
    return {key: value for key, value in items if value is not None}
