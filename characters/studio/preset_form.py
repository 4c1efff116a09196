"""A preset as a form and as Markdown. The Markdown is what is kept: the form only rewrites it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, get_args

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from characters.core.frontmatter import split_document
from characters.core.presets import SectionName, parse_preset, preset_parts, rewrite_preset
from characters.studio.frontmatter import (
    READY_STATUS,
    Clock,
    HoursRow,
    StatusRow,
    Words,
    hours_rows,
    hours_values,
    status_rows,
    status_values,
)
from characters.studio.prompts import Prompt, preset_problems
from chatsettings.core.prompts import Place
from chatsettings.core.shapes import unstorable
from rpstudio.problems import Problem, Refused, refuse_errors
from rpstudio.studio.forms import Text, invalid
from rpstudio.studio.live import LiveText
from rpstudio.studio.rows import RowsField

SECTIONS: tuple[SectionName, ...] = get_args(SectionName)
_AS_THEY_ARE = (
    "name", "description", "nick", "keywords", "interests", "mute", "elements", "think", "mode",
)  # fmt: skip

#: What is folded away: a title, its fields, and whether only a character preset has them.
_FOLDS = (
    (_("Voice and situation"), ("style", "example", "context"), False),
    (_("Moods and other status"), ("status",), True),
    (_("Daily rhythm"), ("sleep", "busy", "morning", "night"), True),
    (_("Names and interests"), _AS_THEY_ARE[:6], True),
    (_("Actions, thinking and tools"), _AS_THEY_ARE[6:], True),
)
_WHOM_IT_GREETS = _("In groups, and in private chats whose person asks for it.")


class PresetForm(forms.Form):
    use_required_attribute = False
    cleaned_source: str

    #: Which of the two was open last, and so is the one that counts.
    editing = forms.ChoiceField(choices={"form": "", "source": ""}, widget=forms.HiddenInput)
    source = Text(
        label=_("Markdown"), required=False, strip=False, widget=LiveText("preset", {"rows": 16})
    )

    kind = forms.ChoiceField(
        label=_("how it talks"),
        widget=forms.RadioSelect,
        choices={
            "plain": _("Like a story: one long reply at a time"),
            "character": _("Like a person: short messages, with moods, memory and a daily rhythm"),
        },
    )
    persona = Prompt(
        Place.PERSONA_PROMPT,
        label=_("personality"),
        help_text=_("Tell the model who it is. People who chat with it never see this."),
        hint=_("You are Mira, who repairs clocks in a harbour town. You are dry, patient and…"),
        rows=6,
    )
    style = Prompt(
        Place.PERSONA_PROMPT,
        label=_("way of speaking"),
        help_text=_("Its tone and habits, and what it would never say."),
        hint=_("Short sentences. Never explains a joke."),
    )
    example = Prompt(
        Place.PERSONA_PROMPT,
        label=_("examples"),
        help_text=_("A few lines as it would really say them."),
    )
    context = Prompt(
        Place.PERSONA_PROMPT,
        late=True,
        label=_("the present situation"),
        help_text=_("The model reads this last. Put here whatever changes, such as the time."),
    )

    name = forms.CharField(
        label=_("own name"),
        required=False,
        help_text=_("It answers to this too, if it differs from the name above."),
    )
    description = forms.CharField(
        label=_("in one line"),
        required=False,
        help_text=_("Who it is, for the judge model that decides when it joins in."),
    )
    nick = Words(label=_("answers to"), help_text=_("Nicknames that call it in a group."))
    keywords = Words(label=_("keywords"), help_text=_("Words that make it look up in a group."))
    interests = Words(label=_("interests"), help_text=_("Topics that it likes to join in on."))
    mute = Words(label=_("mute phrases"), help_text=_("Saying one keeps it quiet for a while."))

    sleep = RowsField(
        HoursRow,
        label=_("asleep"),
        help_text=_("It never speaks first then, and is drowsy if woken. In each chat's own time."),
        add=_("Add sleeping hours"),
    )
    busy = RowsField(
        HoursRow,
        label=_("busy"),
        help_text=_("It still answers then, but joins in less."),
        add=_("Add busy hours"),
    )
    morning = Clock(label=_("says good morning at"), required=False, help_text=_WHOM_IT_GREETS)
    night = Clock(label=_("says good night at"), required=False, help_text=_WHOM_IT_GREETS)

    status = RowsField(
        StatusRow,
        label=_("status variables"),
        help_text=_("Things about it that change as you talk, such as mood or energy."),
        ready=READY_STATUS,
        add=_("Add a status variable"),
    )

    elements = forms.MultipleChoiceField(
        label=_("besides talking, it may"),
        help_text=_("A poke nudges someone, and a reaction puts an emoji on their message."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices={"sticker": _("Send stickers"), "poke": _("Poke"), "react": _("React")},
    )
    think = forms.ChoiceField(
        label=_("thinking"),
        help_text=_(
            "How the model thinks before it answers. Thoughts never show. Off is the fastest."
        ),
        choices={
            "native": _("The model's own reasoning"),
            "tag": _("In a hidden tag"),
            "off": _("Off"),
        },
    )
    mode = forms.ChoiceField(
        label=_("tools"),
        help_text=_(
            "Tools let it look things up. In the background, a slow one does not hold up the chat."
        ),
        choices={
            "delegate": _("A helper uses them in the background"),
            "native": _("It uses them itself"),
            "search": _("It looks for the one it needs"),
            "off": _("Off"),
        },
    )

    def __init__(
        self, data: Any, *, prefix: str, source: str, field_ids: Collection[str] = ()
    ) -> None:
        try:
            initial = {**_values_in(source), "editing": "form"}
        except Refused:
            initial = {**_values_in(""), "editing": "source"}
        super().__init__(data, prefix=prefix, initial={**initial, "source": source})
        self.field_ids = field_ids

    def folds(self) -> list[tuple[Any, list[forms.BoundField], bool]]:
        return [(title, [self[name] for name in names], only) for title, names, only in _FOLDS]

    def clean(self) -> None:
        in_form = self.cleaned_data.get("editing") == "form"
        if not in_form:
            for name in self.errors.keys() - {"editing", "source"}:
                del self.errors[name]
        if self.errors:
            return
        try:
            self.cleaned_source = self._rewritten() if in_form else self.cleaned_data["source"]
            refuse_errors(unstorable(self.cleaned_source))
        except Refused as refusal:
            raise invalid(refusal.problems) from None
        if errors := self._new_errors():
            raise invalid(map(self._quoting_its_line, errors) if in_form else errors)

    def _new_errors(self) -> list[Problem]:
        """An imported card may hold a tag that is not ours. It does not stand in the way."""

        def errors_in(source: str) -> list[Problem]:
            found = preset_problems(source, self.field_ids)
            return [problem for problem in found if problem.severity == "error"]

        errors = errors_in(self.cleaned_source)
        old = set(map(_gist, errors_in(self.initial["source"]))) if errors else set()
        return [problem for problem in errors if _gist(problem) not in old]

    def _quoting_its_line(self, problem: Problem) -> Problem:
        """The form shows no line numbers."""
        line = split_document(self.cleaned_source).source.split("\n")[(problem.line or 1) - 1]
        start = max((problem.column or 1) - 20, 0)
        blanks = {"text": line[start : start + 60].strip(), "message": problem.message(gettext)}
        wording = gettext("At “%(text)s”: %(message)s")
        return replace(problem, wording=wording, blanks=blanks, line=None)

    def _rewritten(self) -> str:
        typed, source = self.cleaned_data, self.cleaned_data["source"]
        before = _values_in(source)
        changed = {name for name, value in before.items() if typed[name] != value}
        sections = {name: typed[name] for name in SECTIONS if name in changed}
        if typed["kind"] == "plain":
            return rewrite_preset(split_document(source).body, sections=sections)
        if before["kind"] == "plain":
            source = f"---\n---\n{source}"
        return rewrite_preset(source, _header(typed, changed), sections)


def _gist(problem: Problem) -> str:
    """What stays the same of a problem when text is added above it."""
    return replace(problem, blanks={**problem.blanks, "line": 0}).message()


def _values_in(source: str) -> dict[str, Any]:
    preset, (header, sections) = parse_preset(source), preset_parts(source)
    rhythm = preset.rhythm
    return {
        **{str(name): text for name, text in sections.items()},
        "kind": preset.kind,
        "name": preset.name,
        "description": preset.description,
        "nick": list(preset.nicks),
        "keywords": list(preset.keywords),
        "interests": list(preset.interests),
        "mute": list(preset.mute_phrases),
        "sleep": hours_rows(rhythm.sleep),
        "busy": hours_rows(rhythm.busy),
        "morning": f"{rhythm.morning:%H:%M}" if rhythm.morning else "",
        "night": f"{rhythm.night:%H:%M}" if rhythm.night else "",
        "status": status_rows(header.get("status")),
        "elements": list(preset.elements),
        "think": preset.think,
        "mode": preset.mode,
    }


def _header(typed: dict[str, Any], changed: set[str]) -> dict[str, Any]:
    """The frontmatter values that differ. None takes a key out."""
    values = {name: typed[name] or None for name in _AS_THEY_ARE if name in changed}
    rhythm: dict[str, Any] = {
        name: hours_values(typed[name]) or None for name in ("sleep", "busy") if name in changed
    }
    if greet := {name: typed[name] or None for name in ("morning", "night") if name in changed}:
        rhythm["greet"] = greet
    if rhythm:
        values["rhythm"] = rhythm
    if "status" in changed:
        values["status"] = status_values(typed["status"]) or None
    return values
