import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rpstudio.settings")
pages = get_asgi_application()

from channels.auth import AuthMiddlewareStack  # noqa: E402

from rpstudio.origins import same_origin_only  # noqa: E402
from sessions.socket import ChatSocket  # noqa: E402

sockets = URLRouter([path("chats/<uuid:pk>/socket", ChatSocket.as_asgi())])  # type: ignore[arg-type, list-item]

application = ProtocolTypeRouter(
    {"http": pages, "websocket": same_origin_only(AuthMiddlewareStack(sockets))}
)
