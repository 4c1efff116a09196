from django.apps import AppConfig


class RoomsConfig(AppConfig):
    name = "sessions.rooms"

    def ready(self) -> None:
        from sessions.rooms import membership  # noqa: F401
