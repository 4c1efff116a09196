from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LlmConfig(AppConfig):
    name = "rpstudio.llm"
    verbose_name = _("Models")

    def ready(self) -> None:
        from rpstudio.llm.catalogue import watch_for_changes

        watch_for_changes()
