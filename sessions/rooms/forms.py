from django import forms
from django.utils.translation import gettext_lazy as _

from characters.models import Persona, SpeakerMode


class JoinForm(forms.Form):
    name = forms.CharField(
        label=_("Your name in this room"),
        label_suffix="",
        max_length=60,
        help_text=_("If it is one of your identities, the characters also read its description."),
        widget=forms.TextInput({"list": "identities", "autocomplete": "off"}),
    )


class NewcomerForm(forms.Form):
    persona = forms.ModelChoiceField(Persona.objects.all())


class ModeForm(forms.Form):
    mode = forms.TypedChoiceField(choices=SpeakerMode.choices, coerce=SpeakerMode)
