from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ModerationConfig(AppConfig):
    name = "sessions.moderation"
    verbose_name = _("Moderation")

    def ready(self) -> None:
        from sessions.moderation.moderators import create_group

        post_migrate.connect(create_group, sender=self)
