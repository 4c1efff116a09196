from importlib import import_module

from django.apps import AppConfig


class ContextConfig(AppConfig):
    name = "sessions.context"

    def ready(self) -> None:
        import_module("sessions.context.receivers")
