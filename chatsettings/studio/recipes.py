"""Ready mechanisms. A recipe is a form whose fields are its blanks, in the creator's language."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar
from zlib import crc32

from django import forms
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from chatsettings.core.checks import is_free_id
from chatsettings.core.conditions import split_keys
from chatsettings.core.documents import FIELDS, Document
from chatsettings.core.language.places import Place
from chatsettings.core.patterns.matching import escape
from chatsettings.core.scripts import Line
from rpstudio.studio.forms import Text

#: Who speaks in a recipe's rehearsal. The names are filled in later.
PERSON, CHARACTER = "user", "character"
SHOWN_AND_SPOKEN = ("user", "speech")


class Recipe(forms.Form):
    title: ClassVar[StrOrPromise]
    about: ClassVar[StrOrPromise]
    icon: ClassVar[str]

    @property
    def name(self) -> str:
        return str(self.title)

    def entries(self, base: Document, **blanks: Any) -> Iterable[Document]:
        """Its fields, rules and injections. `base` is the setting that they will join."""
        raise NotImplementedError

    def rehearsal(self, base: Document, **blanks: Any) -> Iterable[Line]:
        """A few lines that show it working."""
        raise NotImplementedError


def word(label: StrOrPromise, initial: StrOrPromise, hint: StrOrPromise = "") -> forms.Field:
    return forms.CharField(label=label, initial=initial, help_text=hint, max_length=40)


def sentence(label: StrOrPromise, initial: StrOrPromise, hint: StrOrPromise = "") -> forms.Field:
    widget = forms.Textarea({"rows": 2})
    return Text(label=label, initial=initial, help_text=hint, max_length=4_000, widget=widget)


def number(label: StrOrPromise, initial: int, least: int, most: int) -> forms.Field:
    return forms.IntegerField(label=label, initial=initial, min_value=least, max_value=most)


def id_for(label: str, stem: str, base: Document) -> str:
    """The id of the field with this label, which need not be written in Latin letters."""
    fields = base.get(FIELDS) or ()
    for field in fields:
        if str(field["displayName"]).casefold() == label.casefold():
            return field["id"]
    slug = slugify(label).replace("-", "_")
    if label.isascii() and is_free_id(slug) and all(field["id"] != slug for field in fields):
        return slug
    return f"{stem}_{crc32(label.encode()) % 10_000}"


def field(name: str, label: str, kind: str, default: object, **more: object) -> Document:
    return {"id": name, "displayName": label, "type": kind, "defaultValue": default, **more}


def rule(title: str, search: str, replace: str, by: str, to: Iterable[str]) -> Document:
    audience = {"sourceType": by, "targetChannels": list(to)}
    return {"title": title, "search": search, "replace": replace, **audience}


def injection(title: str, template: str, **more: object) -> Document:
    return {"title": title, "template": template, **more}


def told(wording: str, place: Place = Place.INJECTION, **blanks: object) -> str:
    """A template with the creator's words in it as plain text."""
    return wording % {key: place.literal(str(value)) for key, value in blanks.items()}


def mark(inside: str) -> str:
    """A pattern for a mark in square brackets, of either width."""
    return rf" ?[\[【]{inside}[\]】]"


def say(by: str, text: str) -> Line:
    return Line(say=text, by=by)


class Meter(Recipe):
    title = _("Affection meter")
    about = _("A number from 0 to 100 that the character raises and lowers as the story goes.")
    icon = "favorite"

    label = word(_("What it measures"), _("Affection"))
    start = number(_("Starts at"), 20, 0, 100)
    cause = sentence(_("It rises when"), _("they are kind to you, or keep a promise"))

    @property
    def name(self) -> str:
        return self.cleaned_data["label"]

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        label = blanks["label"]
        meter = id_for(label, "meter", base)
        yield field(meter, label, "number", blanks["start"], minValue=0, maxValue=100)
        yield rule(
            gettext("%(label)s: read the mark") % blanks,
            mark(rf"{escape(label)} *[:：]? *([+-]\d+)"),
            f"{{{{set {meter}={meter}+Match1}}}}",
            CHARACTER,
            SHOWN_AND_SPOKEN,
        )
        wording = gettext(
            "Your %(label)s towards {{User}} stands at {{%(id)s}} of 100. Let it show, and never "
            "say the number. It rises when %(cause)s, and falls at the opposite. Whenever it "
            "moves, end your reply with a mark such as [%(label)s +3] or [%(label)s -2], of "
            "10 at most."
        )
        title = gettext("%(label)s: teach the mark") % blanks
        yield injection(title, told(wording, id=meter, **blanks))

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(PERSON, gettext("I came back, as I said I would."))
        yield say(CHARACTER, gettext("So you did. [%(label)s +5]") % blanks)


class OneTimeEvent(Recipe):
    title = _("One-time event")
    about = _("When a meter reaches a number, something happens once, and never again.")
    icon = "celebration"

    label = word(
        _("The meter"), _("Affection"), _("If the setting has none of this name, one is added.")
    )
    threshold = number(_("When it reaches"), 80, 1, 10**9)
    event = sentence(
        _("Tell the character"), _("Tell them the secret that you have kept from everyone.")
    )

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        meter, threshold = id_for(blanks["label"], "meter", base), blanks["threshold"]
        if all(existing["id"] != meter for existing in base.get(FIELDS) or ()):
            usual = {name: blank.initial for name, blank in Meter.base_fields.items()}
            yield from Meter().entries(base, **usual | blanks)
        done, title = (
            f"{meter}_reached_{threshold}",
            gettext("%(label)s reaches %(threshold)s") % blanks,
        )
        yield field(done, title, "boolean", False, visibility="hidden")
        latch = f"{{{{if {meter} >= {threshold} && !{done}}}}}{{{{set {done}=true}}}}{{{{end}}}}"
        # After a person's message, so that it also follows an edit in the side panel.
        yield rule(title, "$", latch, PERSON, ["user"])
        yield injection(title, told(f"{{{{when {done}}}}}%(event)s{{{{end}}}}", **blanks))

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield Line(set={id_for(blanks["label"], "meter", base): blanks["threshold"]})
        yield say(PERSON, gettext("You are quiet tonight."))
        yield say(CHARACTER, gettext("There is something that I have never told anyone."))
        yield say(PERSON, gettext("I am listening."))


class Phases(Recipe):
    title = _("Story phases")
    about = _("The story moves through chapters in order, and the character knows which it is in.")
    icon = "stairs"

    label = word(_("What they are called"), _("Chapter"))
    phases = sentence(
        _("The phases, in order"),
        _("Strangers, Allies, Rift, Farewell"),
        _("Separate them with commas."),
    )

    def clean_phases(self) -> list[str]:
        phases = list(dict.fromkeys(split_keys(self.cleaned_data["phases"])))
        if not 2 <= len(phases) <= 30:
            raise forms.ValidationError(gettext("Name from 2 to 30 phases."))
        return phases

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        label, phases = blanks["label"], blanks["phases"]
        phase = id_for(label, "phase", base)
        yield field(phase, label, "enum", phases[0], enumOptions=phases)
        search = mark(f"{escape(label)} *[:：] *({'|'.join(map(escape, phases))})")
        title = gettext("%(label)s: read the mark") % blanks
        reading = rule(title, search, f"{{{{set {phase}=Match1}}}}", CHARACTER, SHOWN_AND_SPOKEN)
        yield reading | {"caseSensitive": True}
        wording = gettext(
            "The story runs through these phases: %(all)s. It is now in {{%(id)s}}. Do not hurry. "
            "When the next has truly begun, end your reply with a mark such as "
            "[%(label)s: %(next)s]."
        )
        template = told(wording, id=phase, label=label, all=" → ".join(phases), next=phases[1])
        yield injection(gettext("%(label)s: teach the mark") % blanks, template)

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        words = {"label": blanks["label"], "next": blanks["phases"][1]}
        yield say(CHARACTER, gettext("Then we go together. [%(label)s: %(next)s]") % words)


class Dice(Recipe):
    title = _("Dice checks")
    about = _(
        "A person types a command to roll. Everyone sees the result, and it decides the scene."
    )
    icon = "casino"

    command = word(_("The command"), _("/roll"))
    sides = number(_("Sides of the die"), 20, 2, 1_000)
    target = number(_("A success needs at least"), 11, 1, 1_000)

    def clean_target(self) -> int:
        target = self.cleaned_data["target"]
        if target > self.cleaned_data.get("sides", target):
            raise forms.ValidationError(gettext("The die cannot roll that high."))
        return target

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        roll = f"RandomInt(1, {blanks['sides']})"
        won, lost = gettext("success"), gettext("failure")
        replace = (
            f"🎲 {{{{expr {roll}}}}}/{blanks['sides']}, "
            f"{{{{if {roll} >= {blanks['target']}}}}}{won}{{{{else}}}}{lost}{{{{end}}}}"
        )
        title = gettext("Roll with %(command)s") % blanks
        yield rule(
            title, escape(blanks["command"]), replace, PERSON, ["user", "character", "system"]
        )
        wording = gettext(
            "A 🎲 in a message is a dice check. Tell what follows as its result says."
        )
        yield injection(
            title, wording, conditionType="plainText", condition="🎲", recentRoundCount=1
        )

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(PERSON, gettext("I jump for the far bank. %(command)s") % blanks)


class PrivateThoughts(Recipe):
    title = _("Private thoughts")
    about = _("In a group, what a character thinks in brackets stays hidden from the others.")
    icon = "visibility_off"

    opening = word(_("A thought begins with"), _("(("))
    closing = word(_("And ends with"), _("))"))
    secret = forms.BooleanField(label=_("Hide them from people too"), required=False)

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        # A thought that is never closed runs to the end, so that it cannot leak.
        search = rf"{escape(blanks['opening'])}[\s\S]*?(?:{escape(blanks['closing'])}|$)"
        channels = ["character", "system", "speech", *["user"] * blanks["secret"]]
        yield rule(
            self.name, search, "{{if ReaderName == SenderName}}$0{{end}}", CHARACTER, channels
        )
        wording = gettext(
            "Put what you think and do not say between %(opening)s and %(closing)s. "
            "The other characters cannot read it."
        )
        yield injection(self.name, told(wording, **blanks))

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        wording = gettext(
            "I was asleep all night. %(opening)sThey must not find the key.%(closing)s"
        )
        yield say(CHARACTER, wording % blanks)


class OptionMenu(Recipe):
    title = _("Option menu")
    about = _("Each reply ends with a few things to say next, as buttons.")
    icon = "list"

    count = number(_("How many options"), 3, 1, 6)
    style = sentence(_("What they are like"), _("short, and each leading somewhere different"))

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        search = r"(?<=^|\n)>> *(\S.*)"
        button = "\\n[$1](rengeguan://chat/send?text=$1)"
        yield rule(gettext("Options become buttons"), search, button, CHARACTER, ["user"])
        yield rule(gettext("Options are not spoken"), search, "", CHARACTER, ["speech"])
        wording = gettext(
            "End every reply with %(count)s things that {{User}} might say next, in their own "
            "voice: %(style)s. Put each on its own line, beginning with >>."
        )
        yield injection(gettext("Ask for options"), told(wording, **blanks))

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(CHARACTER, gettext("The path forks here.\n>> Left, to the sea.\n>> Let us rest."))


class KeywordLore(Recipe):
    title = _("Keyword lore")
    about = _("The character is told about a place or a person only when it comes up.")
    icon = "travel_explore"

    keys = sentence(
        _("When these come up"), _("lighthouse, the old lamp"), _("Separate them with commas.")
    )
    lore = sentence(
        _("Tell the character"), _("The lighthouse has been dark for nine years. Nobody says why.")
    )

    def clean_keys(self) -> list[str]:
        if not (keys := split_keys(self.cleaned_data["keys"].replace('"', ""))):
            raise forms.ValidationError(self.fields["keys"].error_messages["required"])
        return keys

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        keys = blanks["keys"]
        condition = " | ".join(key if key.isalnum() else f'"{key}"' for key in keys)
        template = told("%(lore)s", **blanks)
        yield injection(keys[0], template, conditionType="plainText", condition=condition, depth=1)

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(PERSON, gettext("Tell me about this: %(key)s") % {"key": blanks["keys"][0]})


class Command(Recipe):
    title = _("A command of your own")
    about = _("A person types a short word, and the character gets a whole instruction.")
    icon = "terminal"

    command = word(_("The command"), _("/recap"))
    instruction = sentence(
        _("Tell the character"), _("Step out of the story, and sum it up in five sentences.")
    )

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        search = rf"^\s*{escape(blanks['command'])}(?!\w)"
        replace = told("[%(instruction)s]", Place.RULE, **blanks)
        yield rule(blanks["command"], search, replace, PERSON, ["character", "system"])

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(PERSON, blanks["command"])


class Clock(Recipe):
    title = _("A sense of time")
    about = _("The character learns when each message was sent, and notices a long absence.")
    icon = "schedule"

    weekday = forms.BooleanField(label=_("Give the weekday too"), initial=True, required=False)

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        stamp = "[" + "{{MessageDayOfWeek}} " * blanks["weekday"] + "{{MessageDateTime}}] "
        yield rule(self.name, "^", stamp, PERSON, ["character"])

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(PERSON, gettext("Are you still up?"))


class VoiceCleanUp(Recipe):
    title = _("Voice clean-up")
    about = _("The voice skips stage directions, and says a difficult name properly.")
    icon = "record_voice_over"

    written = word(_("A word that it gets wrong"), _("Siobhan"))
    spoken = word(_("How to say it"), _("Shiv-awn"))

    def entries(self, base: Document, **blanks: Any) -> Iterator[Document]:
        directions = r"(?<!\*)\*[^*\n]+\*(?!\*)|[（(][^（()）\n]*[)）]"
        yield rule(gettext("Skip stage directions"), directions, "", CHARACTER, ["speech"])
        title, spoken = (
            gettext("Say %(written)s") % blanks,
            told("%(spoken)s", Place.RULE, **blanks),
        )
        yield rule(title, escape(blanks["written"]), spoken, CHARACTER, ["speech"])

    def rehearsal(self, base: Document, **blanks: Any) -> Iterator[Line]:
        yield say(CHARACTER, gettext("*bows* Call me %(written)s.") % blanks)


RECIPES: dict[str, type[Recipe]] = {
    "meter": Meter,
    "event": OneTimeEvent,
    "phases": Phases,
    "dice": Dice,
    "options": OptionMenu,
    "lore": KeywordLore,
    "thoughts": PrivateThoughts,
    "command": Command,
    "clock": Clock,
    "voice": VoiceCleanUp,
}
