from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from chatsettings.models import ChatSetting
from rpstudio.llm.routing import choices_for
from sessions.access import Visit
from sessions.models import Member, PersonalMount, Session


def _model_choices(chat: Visit, unchanged: object) -> list[tuple[str, object]]:
    return [("", unchanged), *choices_for(chat.user, confidential=not chat.shows_traces)]


class SteerForm(forms.Form):
    """Drawn here, and sent to the API by the page."""

    instruction = forms.CharField(
        label=_("What should be different?"),
        help_text=_("For this reply only. It is not kept in the chat."),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
    )
    model = forms.ChoiceField(label=_("Model"), required=False)
    profile_id = forms.ChoiceField(label=_("Reply profile"), required=False)

    def __init__(self, chat: Visit) -> None:
        super().__init__(label_suffix="")
        unchanged = _("The same as the chat's")
        fields: Any = self.fields
        fields["model"].choices = _model_choices(chat, unchanged)
        profiles = chat.user.sampling_profiles.values_list("pk", "name")
        fields["profile_id"].choices = [("", unchanged), *profiles]


class IdentityForm(forms.ModelForm[Member]):
    class Meta:
        model = Member
        fields = ["identity"]

    def __init__(self, chat: Visit, data: Any = None) -> None:
        super().__init__(data, instance=chat.member, label_suffix="")
        identity: Any = self.fields["identity"]
        identity.queryset, identity.empty_label = chat.user.identities.all(), chat.user.username


class ReplyForm(forms.ModelForm[Session]):
    model = forms.ChoiceField(label=_("Model"), required=False)

    class Meta:
        model = Session
        fields = ["note", "model", "profile"]
        widgets = {"note": forms.Textarea({"rows": 3})}

    def __init__(self, chat: Visit, data: Any = None) -> None:
        # Validating fills the instance in, so it gets one of its own.
        super().__init__(data, instance=Session.objects.get(pk=chat.session.pk), label_suffix="")
        fields: Any = self.fields
        fields["model"].choices = _model_choices(chat, _("The character's usual one"))
        fields["profile"].queryset = chat.user.sampling_profiles.all()
        fields["profile"].empty_label = _("The model's own settings")


class MountsForm(forms.Form):
    here = forms.ModelMultipleChoiceField(
        ChatSetting.objects.none(),
        label=_("In this chat"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    everywhere = forms.ModelMultipleChoiceField(
        ChatSetting.objects.none(),
        label=_("In all my private chats"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, chat: Visit, data: Any = None) -> None:
        mounted = PersonalMount.objects.filter(user=chat.user).values_list("setting", flat=True)
        initial = {
            "here": list(mounted.filter(session=chat.session)),
            "everywhere": list(mounted.filter(session=None)),
        }
        super().__init__(data, initial=initial, label_suffix="")
        self.choices = ChatSetting.objects.owned_by(chat.user).defer("document").order_by("name")
        for field in self.fields.values():
            field.queryset = self.choices  # type: ignore[attr-defined]
