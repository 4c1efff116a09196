"""Web Push on the wire: encrypted for one browser, and signed as this site's."""

import asyncio
import json
import logging
import time
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from rpstudio.llm.client import run_now
from rpstudio.llm.core.errors import ModelError
from rpstudio.llm.transport import PublicTransport
from sessions.push.models import Device

logger = logging.getLogger(__name__)

#: How long a push service keeps a message for a phone that is off, in seconds.
TIME_TO_LIVE = 12 * 3600
TIMEOUT = 10
#: The browser has dropped the subscription, or made it under another secret key.
_GONE = (401, 403, 404, 410)


def public_key() -> str:
    point = _site_key().public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_base64_encode(point)


def push(device: Device, notification: Mapping[str, str]) -> None:
    """Tried once: the chat's unread mark is still there for a notification that is lost."""
    # Imported here, since they bring two HTTP clients that nothing else needs at start-up.
    from py_vapid import Vapid
    from pywebpush import WebPusher

    address = urlsplit(device.endpoint)
    claims = {
        "aud": f"{address.scheme}://{address.netloc}",
        "sub": f"https://{urlsplit(settings.PUBLIC_URL).hostname or 'localhost'}",
        "exp": int(time.time()) + 3600,
    }
    headers = {"Content-Encoding": "aes128gcm", "TTL": str(TIME_TO_LIVE)}
    headers |= Vapid(_site_key(), {"no-strict": True}).sign(claims)
    keys = {"p256dh": device.p256dh, "auth": device.auth}
    pusher = WebPusher({"endpoint": device.endpoint, "keys": keys})
    body = pusher.encode(json.dumps(notification, ensure_ascii=False).encode())["body"]
    try:
        status = run_now(_post(device.endpoint, headers, body))
    except (httpx2.HTTPError, ModelError, TimeoutError) as error:
        logger.warning("Device %s was not reached: %s", device.pk, type(error).__name__)
        return
    if status in _GONE:
        device.delete()
    elif status >= 300:
        logger.warning("The push service of device %s answered %s", device.pk, status)


async def _post(endpoint: str, headers: Mapping[str, str], body: bytes) -> int:
    """No redirect is followed, and the answer's body is never read."""
    async with (
        asyncio.timeout(TIMEOUT),
        httpx2.AsyncClient(transport=PublicTransport(), trust_env=False) as client,
        client.stream("POST", endpoint, headers=headers, content=body) as response,
    ):
        return response.status_code


def _site_key() -> ec.EllipticCurvePrivateKey:
    """Derived from the secret key, so that there is nothing more to set up or back up."""
    digest = salted_hmac("sessions.push", "", algorithm="sha256").digest()
    return ec.derive_private_key(int.from_bytes(digest[:31]) + 1, ec.SECP256R1())
