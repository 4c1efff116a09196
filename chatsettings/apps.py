from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ChatSettingsConfig(AppConfig):
    name = "chatsettings"
    verbose_name = _("Chat settings")
