from importlib import import_module

from django.apps import AppConfig


class PushConfig(AppConfig):
    name = "sessions.push"

    def ready(self) -> None:
        import_module("sessions.push.tasks")
