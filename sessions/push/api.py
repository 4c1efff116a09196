from typing import Annotated

from ninja import Router, Schema, Status
from ninja.security import django_auth
from pydantic import Field

from rpstudio.accounts.auth import UserRequest
from sessions.push import devices

router = Router(auth=django_auth)

Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+={0,2}$")]


class Keys(Schema):
    p256dh: Annotated[Key, Field(max_length=100)]
    auth: Annotated[Key, Field(max_length=30)]


class Subscription(Schema):
    """A browser's `PushSubscription`, and the person's choice."""

    endpoint: Annotated[str, Field(max_length=2000, pattern=r"^[!-~]+$")]
    keys: Keys
    shows_text: bool = False


@router.put("/push", response={204: None}, include_in_schema=False)
def subscribe(request: UserRequest, body: Subscription) -> Status[None]:
    devices.subscribe(request, body.endpoint, body.keys.p256dh, body.keys.auth, body.shows_text)
    return Status(204, None)


@router.delete("/push", response={204: None}, include_in_schema=False)
def unsubscribe(request: UserRequest) -> Status[None]:
    devices.this_device(request).delete()
    return Status(204, None)
