from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RecallConfig(AppConfig):
    name = "sessions.recall"

    def ready(self) -> None:
        from sessions.recall import receivers  # noqa: F401
        from sessions.recall.models import IndexedMessage

        post_migrate.connect(IndexedMessage.install_index, self)
