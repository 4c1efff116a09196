from django.apps import AppConfig


class ContextConfig(AppConfig):
    name = "sessions.context"
