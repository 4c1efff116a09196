"""Mounts a setting on the creations of the apps above this one, which list themselves here."""

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rpstudio.accounts.models import User
from rpstudio.studio import revisions
from rpstudio.studio.models import Creation

#: For each kind that takes chat settings, the key of its content that lists their ids.
HOSTS: dict[type[Creation], str] = {}


class HostField(forms.ChoiceField):
    """Cleans to one of the creator's personas and groups, or to None."""

    def __init__(self) -> None:
        super().__init__(label=_("Mount it on"), required=False)
        self.hosts: dict[str, Creation] = {}

    def offer(self, user: User, none: StrOrPromise) -> None:
        own = (kind.objects.reusable_by(user).owned_by(user) for kind in HOSTS)
        self.hosts = {
            str(row.pk): row for rows in own for row in rows.only("name").order_by("name")
        }
        self.choices = {"": none, **self.hosts}

    def clean(self, value: object) -> Creation | None:
        return self.hosts.get(super().clean(value))


def mount(setting: Creation, host: Creation) -> str:
    """Add it after the others. Returns the words for what came of it."""
    key, host = HOSTS[type(host)], type(host).objects.get(pk=host.pk)
    mounted = revisions.working_content(host)[key]
    if revisions.save(host, {key: list(dict.fromkeys([*mounted, str(setting.pk)]))}):
        wording = gettext("It is mounted on %(name)s.")
    else:
        wording = gettext("It is mounted in the draft of %(name)s, until you publish that.")
    return wording % {"name": host}
