import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import path
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rpstudio.settings")
pages = get_asgi_application()

from channels.auth import AuthMiddlewareStack  # noqa: E402

from rpstudio.origins import same_origin_only  # noqa: E402
from sessions.socket import ChatSocket  # noqa: E402

# Our own files need none of Django's middleware. It still serves those of libraries.
files_then_pages = ServeStaticASGI(
    pages,
    root=settings.STATICFILES_DIRS[0],
    prefix=settings.STATIC_URL,
    max_age=settings.SERVESTATIC_MAX_AGE,
    autorefresh=settings.DEBUG,
)
sockets = URLRouter([path("chats/<uuid:pk>/socket", ChatSocket.as_asgi())])  # type: ignore[arg-type, list-item]

application = ProtocolTypeRouter(
    {"http": files_then_pages, "websocket": same_origin_only(AuthMiddlewareStack(sockets))}
)
