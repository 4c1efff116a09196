"""SillyTavern's chats: a line of JSON for each message, after one that describes the chat."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from characters.core.scenes import check_overrides
from chatsettings.core.documents import parse_setting
from chatsettings.core.patterns.matching import fill_names
from chatsettings.core.schema import Source
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.contents import Attached, Outcome, Said, Transcript
from rpstudio.transfer.core.dates import moment
from rpstudio.transfer.core.foreign import Foreign, Json, Text
from rpstudio.transfer.core.macros.variables import field_id
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.notes import LEFT_OUT, Notes
from rpstudio.transfer.core.ours import strictly
from rpstudio.transfer.core.reading import Reading
from rpstudio.transfer.core.text import damaged, load_json, unrecognised

HEADER_KEYS = {"user_name", "character_name", "character_names", "chat_metadata"}
CARD_KEYS = {"spec", "description", "first_mes"}
#: What newer files put in the header in the place of a name.
NO_NAME = "unused"
ATTACHED = ("image", "file", "files", "media")


def _unwrapped(value: object) -> object:
    """Chub's exports put each text in an object."""
    return value.get("message", value) if isinstance(value, dict) else value


Message = Annotated[Text, BeforeValidator(_unwrapped)]


class OurMetadata(Foreign):
    title: str = ""
    scene: Json = {}
    state: Json = {}
    cards: dict[str, str] = {}
    group: str = ""
    is_bundled: bool = False
    settings: Annotated[list[Json], Field(max_length=limits.MOUNTS)] = []
    profile: str = ""
    status: dict[str, Json] = {}


class Metadata(Foreign):
    idle = frozenset(
        {"integrity", "chat_id_hash", "tainted", "last_in_context_message_id", "main_chat"}
        | {"timed_world_info", "pick_reroll_seed", "persona"}
        | {"note_depth", "note_position", "note_role"}
    )

    note_prompt: Annotated[Text, Field(max_length=10_000)] = ""
    #: The note is sent every so many messages, and never at 0.
    note_interval: int = 1
    #: In the place of the card's.
    scenario: Annotated[Text, Field(max_length=10_000)] = ""
    world_info: str = ""
    variables: Json = {}
    rpstudio: Json = {}


class Header(Foreign):
    idle = frozenset({"create_date", "character_names"})

    user_name: str = ""
    character_name: str = ""
    chat_metadata: Json = {}


class Line(Foreign):
    name: str = ""
    mes: Message = ""
    is_user: bool = False
    is_system: bool = False
    send_date: str = ""
    swipes: list[Message | None] = []
    swipe_id: int = 0
    original_avatar: str = ""
    extra: Json | list[Any] = {}

    @property
    def details(self) -> Json:
        return self.extra if isinstance(self.extra, dict) else {}

    def listed(self, key: str) -> list[Any]:
        return found if isinstance(found := self.details.get(key), list) else []

    @property
    def source(self) -> Source:
        if self.details.get("type") == "narrator":
            return "system"
        if self.is_user:
            return "user"
        # A character's message that was hidden is marked as the system's, but has no type.
        is_notice = self.is_system and (self.details.get("type") or "system" in self.name.lower())
        return "system" if is_notice else "character"


def is_chat_line(data: object) -> bool:
    keys = data.keys() if isinstance(data, dict) else set()
    return "mes" in keys or bool(keys & HEADER_KEYS and not keys & CARD_KEYS)


def starts_as_chat(lines: Iterable[str]) -> bool:
    first = next((line for _number, line in _filled(lines)), "")
    return first.startswith("{") and is_chat_line(_loaded(first))


def lines_of(lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """Each with its number. A damaged one is None, and costs its own message alone."""
    return ((number, _loaded(line)) for number, line in _filled(lines))


def _filled(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Without the code fence that a file has when it was copied from a chat."""
    numbered = enumerate(map(str.strip, lines), 1)
    return ((number, line) for number, line in numbered if line and not line.startswith("```"))


def _loaded(line: str) -> Any:
    with suppress(Refused):
        return load_json(line)
    return None


def read_chat(reading: Reading, lines: Iterable[tuple[int, Any]]) -> Transcript:
    notes, header = reading.notes, Header()
    messages: list[Said] = []
    cards: dict[str, str] = {}
    count = skipped = 0
    for index, (number, data) in enumerate(lines):
        if is_chat_line(data) and "mes" in data:
            line = Line.read(data, f"[{number}]", notes)
            messages.append(said := _said(line, header, number, notes))
            limits.require_count(count := count + len(said.variants), limits.MESSAGES)
            if said.source == "character" and not cards.get(said.sender):
                cards[said.sender] = line.original_avatar.rpartition(".")[0]
        elif index == 0:
            header = Header.read(data, notes=notes)
        elif (skipped := skipped + 1) > limits.DAMAGED_LINES:
            raise Refused(replace(damaged().problems[0], line=number))
        else:
            wording = _("These lines are damaged, or are no messages: %(names)s.")
            notes.left_out("line", wording, number)
    if not messages and any(header.unread()):
        reading.kind = None
        raise unrecognised()
    named = "" if header.character_name == NO_NAME else short_name(header.character_name)
    title, reading.name = reading.name, named or short_name(", ".join(cards)) or reading.name
    reading.counts["messages"] = len(messages)

    metadata = Metadata.read(header.chat_metadata, "chat_metadata", notes)
    for key in (*header.unread(), *metadata.unread()):
        notes.left_out("metadata", _("These options of the chat are left out: %(names)s."), key)
    ours = OurMetadata.read(metadata.rpstudio, "chat_metadata.rpstudio", notes)
    cards = cards or ({named: ""} if named else {})
    cards |= {short_name(name): file for name, file in ours.cards.items()}
    limits.require_count(len(cards), limits.SPEAKERS, "name")
    names = {} if metadata.rpstudio else _names(messages, header)
    if messages and messages[0].source == "character":
        # A greeting is saved as the card has it, with its macros.
        filled = tuple(fill_names(one, names) for one in messages[0].variants)
        messages[0] = replace(messages[0], variants=filled)
    for document in ours.settings:
        parse_setting(document)
    return Transcript(
        messages,
        title=short_name(ours.title) or title,
        note=fill_names(_note(metadata, notes), names),
        world=short_name(metadata.world_info),
        state=ours.state or {field_id(name): value for name, value in metadata.variables.items()},
        scene=_scene(ours.scene, notes),
        cards=cards,
        group=ours.group,
        user_name=short_name(header.user_name),
        is_bundled=ours.is_bundled,
        settings=ours.settings,
        profile=ours.profile,
        status=ours.status,
    )


def _said(line: Line, header: Header, number: int, notes: Notes) -> Said:
    swipes = [swipe or "" for swipe in line.swipes] or [line.mes]
    # `mes` is what was on the screen, with any edit, so it counts if the two disagree.
    if not 0 <= (chosen := line.swipe_id) < len(swipes) or swipes[chosen] != line.mes:
        if line.mes in swipes:
            chosen = swipes.index(line.mes)
        elif 0 <= chosen < len(swipes):
            swipes[chosen] = line.mes or swipes[chosen]
        else:
            chosen, swipes = len(swipes), [*swipes, line.mes]
    if max(map(len, swipes)) > limits.MESSAGE_CHARACTERS:
        wording = _("This message has more than %(limit)s characters.")
        blanks = {"limit": limits.MESSAGE_CHARACTERS}
        raise Refused(Problem("message.too-long", wording, blanks, line=number))
    if any(line.details.get(key) for key in ATTACHED):
        notes.left_out("attachment", _("Attached files are left out, on lines %(names)s."), number)
    if line.details.get("reasoning"):
        notes.left_out(
            "reasoning", _("The model's reasoning is left out, on lines %(names)s."), number
        )
    kept = [index for index, swipe in enumerate(swipes) if swipe.strip() or index == chosen]
    attached, outcomes = line.listed("attachments"), line.listed("outcomes")
    outcomes = outcomes if len(outcomes) == len(swipes) else []
    lengths = [one for one in line.listed("rewritten") if isinstance(one, int) and one >= 0]
    return Said(
        line.source,
        short_name(line.name or (header.user_name if line.is_user else header.character_name))
        or "?",
        tuple(swipes[index] for index in kept),
        kept.index(chosen),
        moment(line.send_date),
        hidden_from_model=line.is_system,
        pinned=bool(line.details.get("pinned")),
        outcomes=tuple(strictly(Outcome, outcomes[i], f"[{number}]") for i in kept if outcomes),
        attachments=tuple(strictly(Attached, one, f"[{number}]") for one in attached),
        rewritten=tuple(lengths[i] for i in kept if len(lengths) == len(swipes)),
        as_shown=bool(line.details.get("as_shown")),
    )


def _names(messages: list[Said], header: Header) -> dict[str, str]:
    """What `{{user}}` and `{{char}}` stand for."""

    def first(source: Source, otherwise: str) -> str:
        return next((said.sender for said in messages if said.source == source), otherwise)

    names = {
        "user": first("user", header.user_name),
        "char": first("character", header.character_name),
    }
    return {macro: name for macro, name in names.items() if name not in ("", NO_NAME)}


def _note(metadata: Metadata, notes: Notes) -> str:
    note, scenario = metadata.note_prompt, metadata.scenario
    if note and metadata.note_interval < 1:
        notes.left_out("note", _("The author's note was switched off: %(names)s"), note)
        note = ""
    elif note and metadata.note_interval > 1:
        notes.approximated("note", _("The author's note is sent with every reply."))
    if scenario:
        notes.approximated("scenario", _("The chat's own scenario is part of its author's note."))
    return "\n\n".join(filter(None, (scenario and f"Scenario: {scenario}", note)))


def _scene(scene: Json, notes: Notes) -> Json:
    try:
        return check_overrides(scene) if scene else {}
    except Refused as refusal:
        notes.warn(refusal.problems, LEFT_OUT)
        return {}
