"""A picture is uploaded as soon as it is picked, so that a form holds only its name."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control

from characters.models import ChatGroup, Persona, Picture, Upload
from characters.models.uploads import stored_as, upload_path
from characters.pictures import clean_picture, picture_response
from rpstudio.accounts.models import User
from rpstudio.accounts.rates import throttle
from rpstudio.accounts.storage import charge_storage, require_room
from rpstudio.problems import Refused
from rpstudio.studio.owned import creator


class PictureInput(forms.Widget):
    use_fieldset = True

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        return render_to_string("characters/studio/picture.html", {"name": name, "value": value})


class PictureField(forms.CharField):
    widget = PictureInput

    def describe(self, value: str) -> str:
        return PurePath(value).stem[:8]


def require_uploaded(user: User, names: Iterable[str]) -> None:
    if not all(_own_picture(user, name) for name in names):
        raise ValidationError(_("A picture is no longer there. Choose it again."))


def _own_picture(user: User, name: str) -> str | None:
    if name not in (upload_path(name), f"pictures/{PurePath(name).name}"):
        return None
    is_own = (
        Upload.objects.filter(owner=user, image=upload_path(name)).exists()
        or Persona.objects.filter(owner=user, avatar=name).exists()
        or ChatGroup.objects.filter(owner=user, avatar=name).exists()
        or Picture.objects.filter(persona__owner=user, image=name).exists()
    )
    return stored_as(name) if is_own else None


def upload(request: HttpRequest) -> JsonResponse:
    user = creator(request)
    if "file" not in request.FILES:
        raise Http404
    try:
        throttle(user, "upload")
        picture = clean_picture(request.FILES["file"])  # type: ignore[arg-type]
        require_room(user, picture.size)
        with transaction.atomic():
            kept = Upload.objects.create(owner=user, image=picture)
            charge_storage(user, kept, picture.size)
    except Refused as refusal:
        return JsonResponse({"errors": [p.message(_) for p in refusal.problems]}, status=422)
    return JsonResponse({"name": kept.image.name})


@cache_control(private=True, max_age=24 * 3600)
def preview(request: HttpRequest) -> HttpResponse:
    stored = _own_picture(creator(request), request.GET.get("name", "").replace("\0", ""))
    if not stored:
        raise Http404
    return picture_response(stored)
