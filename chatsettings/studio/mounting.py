"""Mounts a setting on the creations of the apps above this one, which list themselves here."""

from rpstudio.accounts.models import User
from rpstudio.studio import revisions
from rpstudio.studio.models import Creation

#: For each kind that takes chat settings, the key of its content that lists their ids.
HOSTS: dict[type[Creation], str] = {}


def hosts_of(user: User) -> list[Creation]:
    own = (kind.objects.reusable_by(user).owned_by(user) for kind in HOSTS)
    return [row for rows in own for row in rows.only("name").order_by("name")]


def mount(setting: Creation, host: Creation) -> bool:
    """Add it after the others. Returns False if that waits in the host's draft."""
    key, host = HOSTS[type(host)], type(host).objects.get(pk=host.pk)
    mounted = revisions.working_content(host)[key]
    return revisions.save(host, {key: list(dict.fromkeys([*mounted, str(setting.pk)]))})
