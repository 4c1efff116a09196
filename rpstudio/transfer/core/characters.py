"""A whole card: its text, its pictures and, if it was exported from here, the persona itself."""

import json
import re
from typing import Any

from characters.core.memory_blocks import parse_memory_block
from characters.core.presets import parse_preset
from chatsettings.core.schema import digest
from chatsettings.core.shapes import unstorable
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import png
from rpstudio.transfer.core.assets import (
    Asset,
    Fetch,
    assets_of,
    avatar_of,
    icon_of,
    pictures_of,
)
from rpstudio.transfer.core.cards import (
    OUR_EXTENSION,
    Card,
    Extensions,
    card_data,
    define,
    extensions_of,
)
from rpstudio.transfer.core.contents import Character, Definition
from rpstudio.transfer.core.foreign import Json
from rpstudio.transfer.core.lorebooks import entries_in
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.ours import check, strictly
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.text import damaged, from_base64, load_json, open_text

ASSET_CHUNK = "chara-ext-asset_:"
EMBEDDED = re.compile(r"embedd?ed://[^\s\"'()<>\\]+")


def read_png(reading: Reading, data: bytes) -> Character:
    texts = png.texts_in(data)
    if not (text := texts.get("ccv3") or texts.get("chara")):
        raise no_card()
    reading.kind = "card"
    if not (source := text if text.startswith(b"{") else from_base64(text)):
        raise damaged()

    def fetch(path: str) -> bytes | None:
        chunk = texts.get(ASSET_CHUNK + path.lower()) or texts.get(ASSET_CHUNK[:-1] + path.lower())
        return from_base64(chunk or b"")

    return read_card(reading, load_json(open_text(source, reading.notes).read()), fetch, data)


def no_card() -> Refused:
    wording = _(
        "This picture holds no character card. Chat apps and picture editors often remove it: "
        "download the original file."
    )
    return Refused(Problem("card.not-in-picture", wording))


def read_card(
    reading: Reading, given: Any, fetch: Fetch = lambda path: None, ground: bytes | None = None
) -> Character:
    refuse_errors(unstorable(given))
    data = card_data(given) if isinstance(given, dict) else given
    card = Card.read(data)
    reading.name = short_name(card.name) or reading.name
    extensions = extensions_of(card, reading)
    assets = assets_of(card, extensions, reading.notes)
    icon = icon_of(assets)
    reading.original = _without_ours(data)
    ours = _as_it_was(reading, card, extensions)
    if ours and not extensions.rpstudio.get("has_avatar"):
        ground = None
    return Character(
        ours or _naming_pictures(define(reading, card, extensions), assets),
        avatar_of(icon, ground, fetch, reading.notes),
        pictures_of([asset for asset in assets if asset is not icon], fetch, reading.notes),
        "" if ours else short_name(extensions.world),
        has_world=bool(card.character_book),
    )


def fingerprint(card: Card, extensions: Extensions) -> str:
    """Of what another program's editor can change, and of nothing that it changes by itself."""
    book = card.character_book
    entries = book.get("entries") if isinstance(book, dict) else book
    texts = (
        *(card.name, card.description, card.personality, card.scenario, card.mes_example),
        *(card.system_prompt, card.post_history_instructions, *card.greetings),
        *_values(entries, "content", "keys", "enabled"),
        *_values(extensions.regex_scripts, "findRegex", "replaceString", "disabled"),
    )
    return digest(*(text.strip() for text in texts), size=12)


def _values(records: object, *keys: str) -> list[str]:
    listed = [one for _number, one in entries_in(records) if isinstance(one, dict)]
    return sorted(str([record.get(key) or None for key in keys]) for record in listed)


def _as_it_was(reading: Reading, card: Card, extensions: Extensions) -> Definition | None:
    if not (ours := extensions.rpstudio):
        return None
    if ours.get("fingerprint") != fingerprint(card, extensions):
        wording = _(
            "The card was edited after it left RP Studio, so it comes in as it reads now, "
            "without the features that only RP Studio has."
        )
        reading.notes.left_out("edited-elsewhere", wording)
        return None
    definition = strictly(Definition, ours.get("persona"), f"extensions.{OUR_EXTENSION}.persona")
    check(reading, definition)
    parse_preset(definition.preset)
    for block in definition.memory_blocks:
        parse_memory_block(block.as_markdown())
    reading.counts["greetings"] = len(definition.greetings)
    return definition


def _naming_pictures(definition: Definition, assets: list[Asset]) -> Definition:
    """Messages show a persona's pictures by name, and no longer by their path in the file."""
    names = {asset.uri: json.dumps(short_name(asset.name))[1:-1] for asset in assets if asset.name}
    source = definition.model_dump_json(exclude_unset=True)
    if not (names and EMBEDDED.search(source)):
        return definition
    named = EMBEDDED.sub(lambda uri: names.get(uri[0], uri[0]).replace(" ", "%20"), source)
    return Definition.model_validate_json(named)


def _without_ours(data: Json) -> Json:
    """What an export builds on. The pictures and the persona are stored as themselves."""
    kept = {key: value for key, value in data.items() if key != "assets"}
    if isinstance(extensions := kept.get("extensions"), dict):
        kept["extensions"] = {k: v for k, v in extensions.items() if k != OUR_EXTENSION}
    return kept
