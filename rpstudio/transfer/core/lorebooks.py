"""World Info files and the books inside cards, as injections."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator
from pydantic.alias_generators import to_camel

from chatsettings.core import limits as language_limits
from chatsettings.core.conditions import split_keys
from chatsettings.core.documents import INJECTIONS
from chatsettings.core.failures import Failure
from chatsettings.core.language.places import Place
from chatsettings.core.patterns.matching import fill_names
from chatsettings.core.schema import Count, Injection, Number
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits
from rpstudio.transfer.core.foreign import ABSENT, Foreign, Json, Keyword, Several, Text, Words
from rpstudio.transfer.core.macros.pieces import expression
from rpstudio.transfer.core.macros.translation import Macros
from rpstudio.transfer.core.notes import LEFT_OUT, Notes

#: Deeper than any prompt's history, so it stands with the definition, in the part that is cached.
BEFORE_THE_CHAT = 10_000
#: Just before the newest message, where text that comes and goes costs the cache least.
NEAR_THE_END = 1
#: SillyTavern's own defaults.
SCAN_DEPTH, DEPTH, BUDGET_PERCENT = 2, 4, 25

IN_THE_CHAT, AROUND_THE_NOTE = ("4", "at_depth", "in_chat"), ("2", "3")
LOGICS = ("any", "notAll", "none", "all")
DECORATOR = re.compile(r"^@@@?(\w+)[ \t]*(.*)\n?", re.MULTILINE)
DECORATORS: dict[str, Json] = {
    "activate": {"constant": True},
    "dont_activate": {"enabled": False},
}
VALUE_DECORATORS = {
    "depth": "depth",
    "scan_depth": "scan_depth",
    "activate_only_after": "delay",
    "role": "role",
}
#: A card's names for SillyTavern's fields.
COPIES = {"key": "keys", "keysecondary": "secondary_keys"}
CHANGES_EACH_TIME = re.compile(r"\{\{(?!User\}|Target\}|expr (?:\"|Pick\())")
#: Options that an entry and an injection call alike.
SAME_NAMES = (
    "order", "sticky", "cooldown", "delay", "group_weight", "group_override", "use_group_scoring",
    "exclude_recursion", "prevent_recursion", "delay_until_recursion", "ignore_budget",
)  # fmt: skip
#: With any of these, even an entry that needs no key comes and goes.
UNSTEADY = {"probability", "groups", "cooldown", "delay", "delayUntilRecursion"}
_DEFAULTS: Json = {
    name: [] if field.default == () else field.default
    for name, field in Injection.model_fields.items()
}

#: Newer files give the level of recursion to wait for, where older ones give true.
Level = Annotated[bool, BeforeValidator(lambda v: bool(v) if isinstance(v, int) else v)]


class CharacterFilter(Foreign):
    #: Of cards' files, without the extension.
    names: Several[str] = []
    is_exclude: bool = False


class LoreEntry(Foreign):
    synonyms = {
        "key": "keys",
        "keywords": "keys",
        "match_whole_word": "match_whole_words",
        "insert_position": "position",
        "keysecondary": "secondary_keys",
        "insertion_order": "order",
        "name": "comment",
        # NovelAI's and Agnai's books, which SillyTavern reads too.
        "text": "content",
        "entry": "content",
        "display_name": "comment",
        "force_activation": "constant",
    }
    idle = frozenset({"uid", "id", "display_index", "add_memo", "use_regex", "extensions"})

    content: Text = ""
    comment: str = ""
    enabled: bool = True
    disable: bool = False
    constant: bool = False
    keys: Words = []
    secondary_keys: Words = []
    selective: bool = False
    selective_logic: Annotated[Literal[0, 1, 2, 3], BeforeValidator(lambda v: _whole(v))] = 0
    case_sensitive: bool = False
    match_whole_words: bool = False
    scan_depth: Count | None = None
    position: Keyword = ""
    depth: Count = DEPTH
    role: Keyword = "system"
    order: Number = 100
    probability: Number = 100
    use_probability: bool = True
    exclude_recursion: bool = False
    prevent_recursion: bool = False
    delay_until_recursion: Level = False
    sticky: Count = 0
    cooldown: Count = 0
    delay: Count = 0
    group: str = ""
    group_weight: Count = 100
    group_override: bool = False
    use_group_scoring: bool = False
    ignore_budget: bool = False
    character_filter: Json = {}

    @classmethod
    def respelled(cls, data: Json) -> Json:
        """Inside a card, SillyTavern's own fields are among the entry's extensions.

        In its own files they are at the top, and the extensions and a card's names for them are
        copies that edits leave stale.
        """
        extensions = data.get("extensions")
        inner = super().respelled(extensions) if isinstance(extensions, dict) else {}
        if "key" not in data or ("keys" in data and "uid" not in data):
            return super().respelled(data) | inner
        stale = {copy for own, copy in COPIES.items() if data.get(own) not in ABSENT}
        return inner | super().respelled({k: v for k, v in data.items() if k not in stale})

    @property
    def knows_of_recursion(self) -> bool:
        return self.exclude_recursion or self.prevent_recursion or self.delay_until_recursion


class Lorebook(Foreign):
    idle = frozenset({"description", "original_data", "is_creation"})

    name: str = ""
    entries: list[Any] | dict[str, Any] = []
    scan_depth: Count = SCAN_DEPTH
    token_budget: Count = 0
    recursive_scanning: bool | None = None


def _whole(value: object) -> object:
    return int(value) if value in ("0", "1", "2", "3") else value


def is_lorebook(data: Json) -> bool:
    """Files of many other kinds have `entries` too."""
    if not (entries := data.get("entries")):
        return "entries" in data or data.get("spec") == "lorebook_v3"
    listed = entries.values() if isinstance(entries, dict) else entries
    return isinstance(entries, dict | list) and any(
        isinstance(one, dict) and one.keys() & {"content", "key", "keys", "keywords"}
        for one in listed
    )


def book_of(given: Json | list[Any], path: str, notes: Notes) -> Lorebook:
    """From a book, one that V3 has wrapped, or its entries alone."""
    if isinstance(given, list):
        given = {"entries": given}
    elif isinstance(given.get("data"), dict) and "entries" not in given:
        given, path = given["data"], f"{path}.data".lstrip(".")
    return Lorebook.read(given, path, notes)


def entries_in(given: object) -> list[tuple[object, Any]]:
    """With their keys. JavaScript goes through numbered ones by number, however they were saved."""
    keyed: list[tuple[Any, Any]] = list(enumerate(given)) if isinstance(given, list) else []
    if isinstance(given, dict):
        keyed = list(given.items())
        if all(map(str.isdigit, given)):
            keyed.sort(key=lambda pair: (len(pair[0]), pair[0]))
    return [(key, one) for key, one in keyed if one is not None]


def lore_of(book: Lorebook, macros: Macros, path: str = "") -> Json:
    """The injections of a chat setting, with the options that govern them."""
    notes, path = macros.notes, f"{path}.entries".lstrip(".")
    limits.require_count(len(book.entries), language_limits.INJECTIONS, path)
    entries = [_entry(one, f"{path}[{key}]", notes) for key, one in entries_in(book.entries)]
    injections = []
    for number, entry in enumerate(entries, 1):
        title = entry.comment.strip() or ", ".join(entry.keys)[:80].strip() or f"#{number}"
        try:
            injections.append(_injection(entry, title, book, macros))
        except Failure as failure:
            notes.warn([failure.problem.under(f"{path}[{number - 1}]")], LEFT_OUT)
        entry.note_unread(notes)
    book.note_unread(notes)
    if not injections:
        return {}
    recursive = book.recursive_scanning
    if recursive is None:
        recursive = any(entry.knows_of_recursion for entry in entries)
    if book.token_budget:
        wording = _("The lore keeps to its own budget of %(names)s tokens for each reply.")
        notes.approximated("lore-budget", wording, book.token_budget)
    options = {"recursiveScanning": recursive, "tokenBudget": book.token_budget}
    chosen = {key: value for key, value in options.items() if value}
    return {INJECTIONS: injections, "budgetPercent": BUDGET_PERCENT, **chosen}


def note_role(role: str, title: str, notes: Notes) -> None:
    if role not in ("0", "system"):
        wording = _("These are sent as instructions, and not as someone's own words: %(names)s.")
        notes.approximated("role", wording, title)


def _entry(data: object, path: str, notes: Notes) -> LoreEntry:
    entry = LoreEntry.read(data, path, notes)
    if "@@" not in entry.content:
        return entry
    changes: Json = {"content": DECORATOR.sub("", entry.content)}
    for name, value in DECORATOR.findall(entry.content):
        if name in VALUE_DECORATORS:
            changes.setdefault(VALUE_DECORATORS[name], value.strip())
        elif name in DECORATORS:
            changes |= DECORATORS[name]
        else:
            notes.left_out("decorator", _("These decorators do nothing here: %(names)s."), name)
    if "depth" in changes:
        changes["position"] = IN_THE_CHAT[0]
    kept = entry.model_dump(exclude_unset=True, exclude={"extensions"})
    return LoreEntry.read(kept | changes, path, notes)


def _injection(entry: LoreEntry, title: str, book: Lorebook, macros: Macros) -> Json:
    template, statements = macros.template_and_statements(entry.content, Place.INJECTION)
    if condition := _for_whom(entry, title, macros.notes):
        template, statements = (
            text and f"{{{{if {condition}}}}}{text}{{{{end}}}}" for text in (template, statements)
        )
    values = {
        "enabled": entry.enabled and not entry.disable,
        "probability": min(max(entry.probability, 0), 100) if entry.use_probability else 100,
        "groups": split_keys(entry.group),
        "on_use": statements,
        **{name: getattr(entry, name) for name in SAME_NAMES},
    }
    if not entry.constant:
        values |= {
            "keys": _keys(entry.keys, macros),
            "secondary_keys": _keys(entry.secondary_keys, macros) if entry.selective else [],
            "secondary_logic": LOGICS[entry.selective_logic],
            "keys_case_sensitive": entry.case_sensitive,
            "whole_words": entry.match_whole_words,
            "scan_depth": book.scan_depth if entry.scan_depth is None else entry.scan_depth,
        }
    written = {to_camel(name): value for name, value in values.items() if value != _DEFAULTS[name]}
    is_steady = entry.constant and not (
        written.keys() & UNSTEADY or CHANGES_EACH_TIME.search(template)
    )
    depth = _depth(entry, title, macros.notes, is_steady=is_steady)
    return {"title": title, "template": template, "depth": depth, **written}


def _for_whom(entry: LoreEntry, title: str, notes: Notes) -> str:
    """The condition that the replying character has to meet, if there is one."""
    if not entry.character_filter:
        return ""
    wanted = CharacterFilter.read(entry.character_filter, "characterFilter", notes)
    wanted.note_unread(notes)
    if not wanted.names:
        return ""
    wording = _("Lore for certain characters goes by their names, not their files: %(names)s.")
    notes.approximated("character-filter", wording, title)
    names = (expression([name], Place.INJECTION) for name in wanted.names)
    among = " || ".join(f"Target == {name}" for name in names)
    return f"!({among})" if wanted.is_exclude else among


def _depth(entry: LoreEntry, title: str, notes: Notes, *, is_steady: bool) -> int:
    if entry.position in IN_THE_CHAT:
        note_role(entry.role, title, notes)
        return entry.depth
    if entry.position in AROUND_THE_NOTE:
        wording = _("Lore beside the author's note goes four messages from the end: %(names)s.")
        notes.approximated("note-position", wording, title)
        return DEPTH
    if is_steady:
        wording = _("Lore that is always on follows the definition: %(names)s.")
        notes.approximated("constant-position", wording, title)
        return BEFORE_THE_CHAT
    wording = _(
        "Lore that comes and goes is placed just before the newest message, which keeps replies "
        "quick and cheap: %(names)s."
    )
    notes.approximated("position", wording, title)
    return NEAR_THE_END


def _keys(keys: list[str], macros: Macros) -> list[str]:
    names = {"user": "{{User}}", "char": macros.character or "{{Target}}"}
    return [fill_names(key, names) for key in keys if key]
