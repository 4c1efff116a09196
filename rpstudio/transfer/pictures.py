"""A persona's pictures, by the names that a card's messages call them."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse

from characters import pages
from characters.models import Picture
from rpstudio.accounts.auth import UserRequest
from rpstudio.transfer.core.names import stem_of


def called(name: str, pictures: Iterable[Picture]) -> Picture | None:
    """Authors are loose about letter case, and about whether a name has its extension."""
    by_name = {picture.name: picture for picture in pictures}
    loosely = {stem_of(key.casefold()): picture for key, picture in by_name.items()}
    loosely |= {key.casefold(): picture for key, picture in by_name.items()}
    folded = name.casefold()
    return by_name.get(name) or loosely.get(folded) or loosely.get(stem_of(folded))


@login_required
def picture(request: UserRequest, persona_id: UUID, name: str) -> HttpResponse:
    if not (found := called(name, Picture.objects.filter(persona=persona_id))):
        raise Http404
    response = pages.picture(request, persona_id, str(found.image.name).rpartition("/")[2])
    # Unlike the picture's own address, its name may come to mean another one.
    response["Cache-Control"] = "private, max-age=300"
    return response
