from importlib import import_module

from django.apps import AppConfig


class StatusConfig(AppConfig):
    name = "sessions.status"

    def ready(self) -> None:
        import_module("sessions.status.history")
