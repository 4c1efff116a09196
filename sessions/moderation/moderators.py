from typing import Any

from django.apps import AppConfig
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

GROUP = "Moderators"


def create_group(app_config: AppConfig, using: str, **details: Any) -> None:
    """It holds this app's permissions and no others, unless the site's owner adds some."""
    # Django's own receiver, which makes the permissions, runs after this one.
    create_permissions(app_config, verbosity=0, using=using)
    permissions = Permission.objects.using(using).filter(content_type__app_label=app_config.label)
    Group.objects.using(using).get_or_create(name=GROUP)[0].permissions.add(*permissions)
