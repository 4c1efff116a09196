"""The gallery, and each persona's and group's own page and pictures."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control

from characters.models import ChatGroup, Persona, Picture
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import User

CARDS_A_PAGE = 36
MOST_SEARCH_WORDS = 8

# A picture's name is new with each upload.
_kept_for_good = cache_control(private=True, max_age=365 * 24 * 3600, immutable=True)


def search(kind: type[Persona | ChatGroup], user: User, words: str) -> QuerySet[Any]:
    found = kind.objects.listed_for(user).order_by("-created_at", "pk")
    for word in words.replace("\0", "").split()[:MOST_SEARCH_WORDS]:
        found = found.filter(
            Q(name__icontains=word) | Q(tagline__icontains=word) | Q(tags__icontains=word)
        )
    return found


@login_required
def gallery(request: UserRequest) -> HttpResponse:
    words, show = request.GET.get("q", ""), request.GET.get("show", "")
    found = search(ChatGroup if show == "groups" else Persona, request.user, words)
    if show == "mine":
        found = found.filter(owner=request.user)
    cards = found.only("name", "tagline", "tags", "avatar")
    page = Paginator(cards, CARDS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "characters/gallery.html", {"page": page, "q": words, "show": show})


@login_required
def introduction(request: UserRequest, kind: type[Any], pk: UUID) -> HttpResponse:
    who = get_object_or_404(kind.objects.open_to(request.user).select_related("owner"), pk=pk)
    context = {"who": who, "kind": kind._meta.model_name}
    if kind is ChatGroup:
        context["cast"] = [each.persona for each in who.castings.select_related("persona")]
    return render(request, "characters/introduction.html", context)


def _met_by(user: User, kind: type[Any], pk: UUID) -> QuerySet[Any]:
    """Pictures also show to those who meet a private persona in a room or in a shared group."""
    one = kind.objects.filter(pk=pk)
    if kind is ChatGroup:
        return one.open_to(user) or one.filter(sessions__members__user=user)
    return (
        one.open_to(user)
        or one.filter(seats__session__members__user=user)
        or one.filter(groups__in=ChatGroup.objects.open_to(user))
    )


@login_required
@_kept_for_good
def avatar(request: UserRequest, kind: type[Any], pk: UUID, name: str) -> FileResponse:
    who = _met_by(request.user, kind, pk).first()
    return _serve(who and who.avatar)


@login_required
@_kept_for_good
def picture(request: UserRequest, pk: UUID, name: str) -> FileResponse:
    pictures = Picture.objects.filter(persona=pk, image=f"pictures/{name}")
    found = pictures.first() if _met_by(request.user, Persona, pk) else None
    return _serve(found.image if found else None)


def _serve(file: FieldFile | None) -> FileResponse:
    if not file:
        raise Http404
    return FileResponse(file.open("rb"))
