from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SessionsConfig(AppConfig):
    name = "sessions"
    label = "rp_sessions"  # Django's own app has taken "sessions".
    verbose_name = _("Chats")

    def ready(self) -> None:
        from sessions import kept_rules, options  # noqa: F401
