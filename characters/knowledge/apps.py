from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class KnowledgeConfig(AppConfig):
    name = "characters.knowledge"
    verbose_name = _("Knowledge")

    def ready(self) -> None:
        from characters.knowledge.models import Passage

        post_migrate.connect(Passage.install_index, self)
