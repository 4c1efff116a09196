from django.apps import AppConfig


class SpeakingConfig(AppConfig):
    name = "sessions.speaking"
