"""Opting in and out, one browser at a time."""

from base64 import urlsafe_b64decode
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric import ec
from django.contrib.auth.signals import user_logged_out
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User
from rpstudio.llm.core.addresses import is_nearby
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.push.models import Device

#: Past this, the oldest makes way.
MOST_DEVICES = 10

_SESSION_KEY = "push_device"


@transaction.atomic
def subscribe(
    request: UserRequest, endpoint: str, p256dh: str, auth: str, shows_text: bool
) -> None:
    _check_address(endpoint)
    _check_keys(p256dh, auth)
    this_device(request).delete()
    # A browser keeps its address when somebody else signs in on it.
    Device.objects.filter(endpoint=endpoint).delete()
    user = request.user
    device = user.devices.create(
        endpoint=endpoint,
        p256dh=p256dh,
        auth=auth,
        shows_text=shows_text,
        sign_in=user.get_session_auth_hash(),
    )
    request.session[_SESSION_KEY] = device.pk
    surplus = user.devices.order_by("-pk").values_list("pk", flat=True)[MOST_DEVICES:]
    Device.objects.filter(pk__in=list(surplus)).delete()


def devices_of(user: User) -> QuerySet[Device]:
    return user.devices.filter(sign_in=user.get_session_auth_hash())


def this_device(request: UserRequest) -> QuerySet[Device]:
    return devices_of(request.user).filter(pk=request.session.get(_SESSION_KEY, 0))


@receiver(user_logged_out)
def _signed_out(request: UserRequest, user: User | None, **_: object) -> None:
    if user:
        this_device(request).delete()


def _check_address(endpoint: str) -> None:
    """By its looks. What the name resolves to is checked at each connection."""
    try:
        URLValidator(["https"])(endpoint)
        refused = is_nearby(urlsplit(endpoint).hostname or "")
    except ValidationError:
        refused = True
    if refused:
        wording = gettext_noop("A push service needs an https address on the open internet.")
        raise Refused(Problem("push.bad-address", wording, path="endpoint"))


def _check_keys(p256dh: str, auth: str) -> None:
    try:
        point = urlsafe_b64decode(f"{p256dh}==")
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        fits = (len(point), len(urlsafe_b64decode(f"{auth}=="))) == (65, 16)
    except ValueError:
        fits = False
    if not fits:
        wording = gettext_noop("These are not the keys of a push subscription.")
        raise Refused(Problem("push.bad-keys", wording, path="keys"))
