from collections.abc import Collection
from functools import cached_property
from itertools import islice
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from characters.core.scenes import OPTIONS, Layer, merge, origins
from characters.models import ChatGroup, MemoryBlock, PersonaMount, Preset, SiteScene
from characters.models.attachments import ATTACHMENTS
from characters.models.uploads import pictures_in
from characters.option_fields import worded
from characters.scene_form import SceneForm
from characters.studio.pickers import Picker, grouped
from characters.studio.pictures import PictureField, require_uploaded
from characters.studio.preset_form import PresetForm
from characters.studio.prompts import Prompt, readable_book
from chatsettings.core.prompts import Place, check_template
from chatsettings.core.shapes import unstorable
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.llm.routing import choices_for
from rpstudio.problems import Refused
from rpstudio.studio.forms import EditorForm, Text, invalid
from rpstudio.studio.rows import RowsField
from rpstudio.studio.subforms import SubformField


class SceneField(SubformField):
    def __init__(self, **kwargs: Any) -> None:
        template = "characters/scene_form.html"
        super().__init__(template, "cleaned_layer", label=_("behaviour"), **kwargs)

    def lay_on(self, layer: Layer, beneath: dict[str, Layer | None], user: User) -> None:
        models = dict(choices_for(user))
        self.widget.make = lambda data, prefix: SceneForm(
            data, layer=layer, beneath=beneath, models=models, prefix=prefix
        )

    def describe(self, layer: Layer) -> dict[str, str]:
        return {
            gettext(OPTIONS[path].title): worded(OPTIONS[path], origin.value)
            for path, origin in origins({"here": layer}).items()
            if origin.layer
        }


class SiteSceneForm(EditorForm):
    scene = SceneField(
        help_text=_("Every chat starts from these. A persona, a group or a chat can override them.")
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["scene"].lay_on(self.instance.scene, {}, self.user)  # type: ignore[attr-defined]


class WithPreset(EditorForm):
    source = SubformField("characters/studio/preset.html", "cleaned_source", label=_("preset"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["source"].widget.make = lambda data, prefix: PresetForm(
            data,
            prefix=prefix,
            source=self.initial["source"],
            field_ids=self.field_ids if data else (),
        )

    @property
    def field_ids(self) -> Collection[str]:
        raise NotImplementedError


class PresetEditorForm(WithPreset):
    @cached_property
    def setting_ids(self) -> list[str]:
        """What is mounted on the personas that use it."""
        mounted = self.instance.personas.exclude(mounts=None).values_list("mounts__setting")
        return [str(pk) for (pk,) in mounted.distinct()[:50]]

    @cached_property
    def field_ids(self) -> Collection[str]:
        return readable_book(self.user, self.setting_ids).fields


class PlayableForm(EditorForm):
    picture = PictureField(label=_("picture"), required=False)
    model = forms.ChoiceField(
        label=_("model"),
        required=False,
        help_text=_("Someone who may not use this model gets the site's default."),
    )
    scene = SceneField(help_text=_("Leave an option empty and it follows the site."))
    extras = forms.JSONField(label=_("other keys"), required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        fields["scene"].lay_on(self.initial["scene"], {"site": SiteScene.layer()}, self.user)
        models = {"": gettext("Each person's usual model"), **dict(choices_for(self.user))}
        fields["model"].choices = {self.content["model"]: self.content["model"]} | models
        for key, attachment in ATTACHMENTS[type(self.instance)].items():
            fields[key].offer(attachment.choices(self.instance, self.user), self, key)

    @cached_property
    def field_ids(self) -> Collection[str]:
        try:
            mounted = self.fields["settings"].clean(self["settings"].data)
        except ValidationError:
            mounted = self.content["settings"]
        return readable_book(self.user, mounted).fields

    def clean_extras(self) -> dict[str, Any]:
        extras = self.cleaned_data["extras"]
        return extras if isinstance(extras, dict) else {}

    def clean(self) -> None:
        for name, field in self.fields.items():
            if isinstance(field, Prompt) and name in self.cleaned_data:
                self.check_prompt(name, self.cleaned_data[name], field.place, [self.content[name]])
        for name in self.content.keys() & self.cleaned_data:
            if problems := list(islice(unstorable(self.cleaned_data[name]), 1)):
                self.add_error(name, invalid(problems))
        require_uploaded(self.user, pictures_in(self.cleaned_data) - pictures_in(self.content))

    def check_prompt(self, name: str, text: str, place: Place, saved: Collection[str]) -> None:
        """Text that is saved already may have come from a card, with tags that are not ours."""
        problems = [] if text in saved else check_template(text, place, self.field_ids)
        if any(problem.severity == "error" for problem in problems):
            self.add_error(name, invalid(problems))


class GreetingRow(forms.Form):
    text = Prompt(
        Place.GREETING, label=_("greeting"), hint=_("*She looks up from the bench.* You're early.")
    )


class PictureRow(forms.Form):
    image = PictureField(label=_("picture"))
    name = forms.CharField(label=_("name"), max_length=200)
    is_sticker = forms.BooleanField(label=_("offer it as a sticker"), required=False, initial=True)


class MemoryBlockRow(forms.ModelForm[MemoryBlock]):
    class Meta:
        model = MemoryBlock
        fields = MemoryBlock.PARTS
        field_classes = {"description": Text, "text": Text}


class PersonaForm(PlayableForm, WithPreset):
    from_preset = forms.ChoiceField(
        label=_("start from a preset"),
        required=False,
        help_text=_(
            "It replaces the personality above. Changes made here affect no other persona."
        ),
    )
    greetings = RowsField(
        GreetingRow,
        plain=True,
        most=1000,
        label=_("greetings"),
        help_text=_("How a new chat opens. With several, people can swipe between them."),
        add=_("Add a greeting"),
    )
    pictures = RowsField(
        PictureRow,
        unique="name",
        most=2000,
        label=_("stickers and pictures"),
        help_text=_(
            "The model picks a sticker by its name. It needs a persona that talks like a person, "
            "with “Send stickers” ticked."
        ),
        add=_("Add a picture"),
    )
    memory_blocks = RowsField(
        MemoryBlockRow,
        unique="label",
        most=500,
        label=_("memory blocks"),
        help_text=_(
            "Notes that it always has in mind. They count once “Context engine” is set to "
            "“World state”, under Behaviour."
        ),
        add=_("Add a memory block"),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        usable = Preset.objects.reusable_by(self.user).filter(taken_down_at=None)
        presets = usable.exclude(personas__trial_of__isnull=False)
        own = self.content["from_preset"]
        choices = [
            (own, gettext("Its own")),
            *grouped(presets.exclude(pk__in=[own] if own else []), self.user),
        ]
        self.fields["from_preset"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        super().clean()
        for text in self.cleaned_data.get("greetings", ()):
            self.check_prompt("greetings", text, Place.GREETING, self.content["greetings"])
        if "source" in self.cleaned_data and "scene" in self.cleaned_data:
            kind = Preset(source=self.cleaned_data["source"]).text.kind
            try:
                merge(self.cleaned_data["scene"]).require_kind(kind)
            except Refused as refusal:
                self.add_error("scene", invalid(refusal.problems))


class GroupForm(PlayableForm):
    scene = SceneField(
        help_text=_("Leave an option empty and it follows each persona, or else the site.")
    )
    opening = Prompt.of(ChatGroup, "opening", Place.GREETING)
    prompt = Prompt.of(ChatGroup, "prompt", Place.GROUP_PROMPT)
    director_prompt = Prompt.of(ChatGroup, "director_prompt", Place.DIRECTOR_PROMPT)

    def brought(self) -> list[dict[str, Any]]:
        """The settings on the personas that may be cast. In a group, only its own apply."""
        mounts = PersonaMount.objects.filter(
            persona__in=self.fields["cast"].offered,  # type: ignore[attr-defined]
            setting__in=ChatSetting.objects.reusable_by(self.user),
        )
        note = gettext("%(persona)s brings “%(setting)s”, which applies here only if you mount it.")
        columns = ("persona", "setting", "persona__name", "setting__name")
        return [
            {"persona": by, "setting": pk, "note": note % {"persona": who, "setting": name}}
            for by, pk, who, name in mounts.values_list(*columns)
        ]

    def clean_cast(self) -> list[str]:
        if not self.cleaned_data["cast"]:
            raise ValidationError(gettext("A group needs at least one persona."))
        return self.cleaned_data["cast"]


def with_pickers(form: type[EditorForm], model: Any) -> type[EditorForm]:
    """Apps that load later attach lists of their own, so these fields are added late."""
    pickers = {key: Picker(each) for key, each in ATTACHMENTS[model].items()}
    return type(form.__name__, (form,), pickers)
