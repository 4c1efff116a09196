from importlib import import_module

from django.apps import AppConfig


class AttachmentsConfig(AppConfig):
    name = "sessions.attachments"

    def ready(self) -> None:
        import_module("sessions.attachments.receivers")
