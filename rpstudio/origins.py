from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host


def same_origin_only(application: Any) -> Any:
    """Channels' own validator ignores the port, so any page on localhost would pass it."""

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        origin, host = headers.get(b"origin", ""), headers.get(b"host", "")
        is_ours = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        trusted = origin in settings.CSRF_TRUSTED_ORIGINS or (
            is_ours and origin in (f"http://{host}", f"https://{host}")
        )
        await (application if trusted else WebsocketDenier.as_asgi())(scope, receive, send)

    return guarded
