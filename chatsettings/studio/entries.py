"""The controls for one field, rule or injection. The browser binds them to the document.

They are never posted: the document is, and the schema checks it.
"""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from chatsettings.core.documents import FIELDS, INJECTIONS, LISTS, RULES, Document
from chatsettings.core.schema import Injection, Part, Rule, Setting, StateField, keys_of
from rpstudio.studio.live import LiveText

SOURCES = {"character": _("A character"), "user": _("A person"), "system": _("The director")}
CHANNELS = {
    "user": _("What people see"),
    "character": _("What characters read"),
    "system": _("What the director reads"),
    "speech": _("What the voice says"),
}


def switch(label: StrOrPromise, hint: StrOrPromise = "") -> forms.Field:
    return forms.BooleanField(label=label, help_text=hint)


def count(label: StrOrPromise, hint: StrOrPromise = "") -> forms.Field:
    return forms.IntegerField(label=label, help_text=hint, min_value=0)


def choice(label: StrOrPromise, options: dict[str, Any], hint: StrOrPromise = "") -> forms.Field:
    return forms.ChoiceField(label=label, help_text=hint, choices=options)


def ticks(label: StrOrPromise, options: dict[str, Any], hint: StrOrPromise = "") -> forms.Field:
    widget = forms.CheckboxSelectMultiple({"data-holds": "ticks"})
    return forms.MultipleChoiceField(label=label, help_text=hint, choices=options, widget=widget)


def lines(label: StrOrPromise, hint: StrOrPromise, holds: str = "lines") -> forms.Field:
    widget = forms.Textarea({"rows": 2, "data-holds": holds})
    return forms.CharField(label=label, help_text=hint, widget=widget)


def live(label: StrOrPromise, syntax: str, hint: StrOrPromise = "", rows: int = 1) -> forms.Field:
    return forms.CharField(label=label, help_text=hint, widget=LiveText(syntax, {"rows": rows}))


class Controls(forms.Form):
    """A control is named for the attribute that it edits, with `__variant` if that has several."""

    part: ClassVar[type[Part]]
    #: Controls that show only while another key has a certain value.
    only_when: ClassVar[dict[str, str]] = {}
    #: The heading under which they are folded away, if they are.
    fold: ClassVar[StrOrPromise] = ""

    use_required_attribute = False

    def __init__(self) -> None:
        super().__init__(auto_id=False)
        for name, field in self.fields.items():
            attribute = name.partition("__")[0]
            known = self.part.model_fields[attribute]
            field.initial = None if known.is_required() else known.default or None
            field.widget.attrs["data-key"] = keys_of(self.part)[attribute]
            if name in self.only_when:
                field.widget.attrs["data-when"] = self.only_when[name]


class FieldControls(Controls):
    part = StateField
    only_when = {
        "enum_options": "type=enum",
        "min_value": "type=number",
        "max_value": "type=number",
        **{
            f"default_value__{kind}": f"type={kind}"
            for kind in ("number", "text", "boolean", "enum")
        },
    }

    display_name = forms.CharField(label=_("Label"), help_text=_("What people see."))
    id = forms.CharField(label=_("Name in templates"), help_text=_("Small letters, digits and _."))
    type = choice(
        _("Kind"),
        {"number": _("Number"), "boolean": _("Switch"), "enum": _("Choice"), "text": _("Text")},
    )
    visibility = choice(
        _("In the chat"),
        {"visible": _("Shown and editable"), "hidden": _("Hidden from people")},
    )
    enum_options = lines(_("Options"), _("One a line."))
    default_value__number = forms.FloatField(label=_("Starts at"))
    default_value__text = forms.CharField(label=_("Starts as"))
    default_value__boolean = switch(_("Starts switched on"))
    default_value__enum = choice(_("Starts as"), {})
    min_value = forms.FloatField(label=_("Lowest"))
    max_value = forms.FloatField(label=_("Highest"))
    description = forms.CharField(label=_("Description"), widget=forms.Textarea({"rows": 1}))


class RuleControls(Controls):
    part = Rule

    title = forms.CharField(label=_("Title"))
    source_type = choice(_("In messages from"), SOURCES)
    search = live(
        _("Look for"),
        "pattern",
        _("Type the words to find. For signs such as [ or *, use the buttons."),
    )
    replace = live(
        _("Replace it with"), "template", _("Leave this empty to hide what was found."), rows=2
    )
    target_channels = ticks(
        _("This changes"), CHANNELS, _("A rule can change a field only if the first is ticked.")
    )


class RuleOptions(Controls):
    part = Rule
    fold = _("More options")

    is_global = switch(_("Replace every match, not only the first"))
    case_sensitive = switch(_("Capital letters matter"))
    escape_newline_only = switch(_("Line breaks are only layout; \\n makes a real one"))
    dot_all = switch(_("A dot also matches a line break"))
    multi_line = switch(_("^ and $ match on every line"))
    unicode = switch(_("Allow Unicode classes, such as \\p{L}"))
    names_in_search = switch(_("Fill in {{UserName}} and {{CharacterName}} in the pattern"))
    skips_imported = switch(_("Leave history from other programs as it is"))
    min_depth = count(_("From this depth"), _("The newest message has depth 0."))
    max_depth = count(_("Up to this depth"), _("Empty for no limit."))
    trim_strings = lines(_("Trim from what was found"), _("One a line."))


class InjectionControls(Controls):
    part = Injection
    only_when = {
        "condition__words": "conditionType=plainText",
        "condition__pattern": "conditionType=regex",
        "regex_case_sensitive": "conditionType=regex",
    }

    title = forms.CharField(label=_("Title"))
    condition_type = choice(
        _("It goes in"),
        {
            "none": _("Always, or by its lore keys"),
            "plainText": _("When certain words come up"),
            "regex": _("When a pattern matches"),
        },
    )
    condition__words = live(_("Words"), "condition", _("For example: lighthouse | lamp & night"))
    condition__pattern = live(_("Pattern"), "pattern")
    regex_case_sensitive = switch(_("Capital letters matter"))
    source = live(_("Tell the character"), "template", _("People never see this."), rows=3)


class InjectionOptions(Controls):
    part = Injection
    fold = _("More options")

    depth = count(_("Depth"), _("It goes before this many of the last messages."))
    recent_round_count = count(_("Rounds to search"), _("A person's message starts a round."))
    source_types = ticks(_("Search messages from"), SOURCES)
    on_use = live(_("When it goes in, also"), "template", _("For example: {{set visits=visits+1}}"))


class LoreOptions(Controls):
    part = Injection
    fold = _("Lorebook options")

    keys = lines(
        _("Lore keys"),
        _("It then goes in only when one comes up. One a line, or with commas; /pattern/ works."),
        "keys",
    )
    secondary_keys = lines(_("Further keys"), _("Checked once a lore key has come up."), "keys")
    secondary_logic = choice(
        _("Of the further keys"),
        {
            "any": _("At least one must come up"),
            "all": _("All must come up"),
            "none": _("None may come up"),
            "notAll": _("At least one must be absent"),
        },
    )
    scan_depth = count(_("Messages to search, in place of rounds"))
    whole_words = switch(_("Keys match whole words only"))
    keys_case_sensitive = switch(_("Capital letters matter in keys"))
    probability = forms.FloatField(label=_("Chance, in percent"), min_value=0, max_value=100)
    order = forms.FloatField(label=_("Order; higher is later, and gets room first"))
    sticky = count(_("Stays for this many messages"))
    cooldown = count(_("Then rests for this many"))
    delay = count(_("Waits until the chat has this many"))
    group_weight = forms.FloatField(label=_("Weight in its group"), min_value=0)
    groups = lines(_("Rival groups"), _("Only one entry of a group goes in."), "keys")
    group_override = switch(_("Wins its group without a draw"))
    use_group_scoring = switch(_("Loses to rivals with more keys found"))
    exclude_recursion = switch(_("Other lore cannot bring it in"))
    prevent_recursion = switch(_("It brings in no other lore"))
    delay_until_recursion = switch(_("Only other lore brings it in"))
    ignore_budget = switch(_("Does not count against the budget"))


class SettingOptions(Controls):
    part = Setting
    fold = _("Options for all injections")

    token_budget = count(_("Budget, in tokens"), _("Empty for no limit."))
    budget_percent = forms.FloatField(
        label=_("Budget, in percent of the context"), help_text=_("Empty for no limit.")
    )
    recursive_scanning = switch(_("Lore can bring in other lore"))


class EntryList(NamedTuple):
    key: str
    label: StrOrPromise
    about: StrOrPromise
    add: StrOrPromise
    controls: tuple[type[Controls], ...]
    #: For the list as a whole.
    options: type[Controls] | None = None


ENTRY_LISTS = (
    EntryList(
        FIELDS,
        _("Fields"),
        _("What the chat remembers: a meter, a chapter, a switch for something that has happened."),
        _("Add a field"),
        (FieldControls,),
    ),
    EntryList(
        RULES,
        _("Rules"),
        _("In order, each finds something in a message and rewrites it or changes a field."),
        _("Add a rule"),
        (RuleControls, RuleOptions),
    ),
    EntryList(
        INJECTIONS,
        _("Injections"),
        _("Notes that a character gets before it replies: always, or when a subject comes up."),
        _("Add an injection"),
        (InjectionControls, InjectionOptions, LoreOptions),
        SettingOptions,
    ),
)


def in_words(document: Document) -> dict[str, Any]:
    """A valid document under the editor's labels, for a comparison that needs no JSON."""
    rest = {key: value for key, value in document.items() if key not in (*LISTS, "version", "name")}
    worded = next(_worded([rest], [SettingOptions]))
    for kind in ENTRY_LISTS:
        if entries := document.get(kind.key):
            worded[str(kind.label)] = list(_worded(entries, kind.controls))
    return worded


def _worded(entries: list[Document], controls: Iterable[type[Controls]]) -> Iterator[Document]:
    fields = {f.widget.attrs["data-key"]: f for form in controls for f in form().fields.values()}
    labels = {key: str(field.label) for key, field in fields.items()}
    options = {
        (key, value): str(label)
        for key, field in fields.items()
        for value, label in getattr(field, "choices", ())
    }

    def named(key: str, value: object) -> object:
        if isinstance(value, list):
            return [named(key, item) for item in value]
        return options.get((key, value), value) if isinstance(value, str) else value

    for entry in entries:
        yield {labels.get(key, key): named(key, value) for key, value in entry.items()}
