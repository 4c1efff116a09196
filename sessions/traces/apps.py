from django.apps import AppConfig


class TracesConfig(AppConfig):
    name = "sessions.traces"
