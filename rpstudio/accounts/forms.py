from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from rpstudio.accounts.middleware import known_zones
from rpstudio.accounts.models import ApiToken, Identity, User

MOST_IDENTITIES = 200
MOST_TOKENS = 50


def _zone_choices() -> list[tuple[str, Any]]:
    zones = sorted(known_zones() - {"localtime", "Factory"})
    return [("", _("Follow my device")), *((zone, zone.replace("_", " ")) for zone in zones)]


class LocaleForm(forms.ModelForm[User]):
    chosen_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=_zone_choices,
        required=False,
        help_text=_("Characters tell the time by it, and greet you at your own hours."),
    )

    class Meta:
        model = User
        fields = ["language"]

    def __init__(self, data: Any, instance: User) -> None:
        initial = {"chosen_zone": instance.time_zone if instance.chose_time_zone else ""}
        super().__init__(data, instance=instance, initial=initial)

    def save(self, commit: bool = True) -> User:
        user, zone = self.instance, self.cleaned_data["chosen_zone"]
        user.chose_language, user.chose_time_zone = True, bool(zone)
        user.time_zone = zone or user.time_zone
        user.save(update_fields=["language", "chose_language", "time_zone", "chose_time_zone"])
        return user


class IdentityForm(forms.ModelForm[Identity]):
    class Meta:
        model = Identity
        fields = ["name", "description", "is_default"]
        widgets = {"description": forms.Textarea({"rows": 6})}

    def clean(self) -> None:
        if not self.instance.pk and self.instance.owner.identities.count() >= MOST_IDENTITIES:
            wording = _("You can keep %(limit)s identities. Delete one first.")
            raise forms.ValidationError(wording, params={"limit": MOST_IDENTITIES})

    @transaction.atomic
    def save(self, commit: bool = True) -> Identity:
        if self.instance.is_default:
            self.instance.owner.identities.update(is_default=False)
        return super().save(commit)


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name"]
        labels = {"name": _("What is the token for?")}

    def clean(self) -> None:
        if self.instance.user.api_tokens.count() >= MOST_TOKENS:
            wording = _("You can keep %(limit)s tokens. Revoke one first.")
            raise forms.ValidationError(wording, params={"limit": MOST_TOKENS})
