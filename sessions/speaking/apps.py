from django.apps import AppConfig


class SpeakingConfig(AppConfig):
    name = "sessions.speaking"

    def ready(self) -> None:
        from sessions.speaking import schedule  # noqa: F401
