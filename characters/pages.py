"""The gallery, and each persona's and group's own page and pictures."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import cache_control

from characters.models import ChatGroup, Persona, Picture, Playable
from characters.pictures import picture_response
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.models import SitePolicy, User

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
    policy = SitePolicy.current()
    context = {"page": page, "q": words, "show": show, "policy": policy}
    return render(request, "characters/gallery.html", context)


@login_required
def introduction(request: UserRequest, kind: type[Any], pk: UUID) -> HttpResponse:
    who = get_object_or_404(kind.objects.known_to(request.user).select_related("owner"), pk=pk)
    if asking := age_gate(request, who):
        return asking
    is_reusable = who.allow_reuse and kind.objects.reusable_by(request.user).filter(pk=pk).exists()
    context = {"who": who, "kind": kind._meta.model_name, "is_reusable": is_reusable}
    if kind is ChatGroup:
        context["cast"] = [each.persona for each in who.castings.select_related("persona")]
    return render(request, "characters/introduction.html", context)


def site_rules(request: HttpRequest) -> HttpResponse:
    return render(request, "characters/rules.html", {"policy": SitePolicy.current()})


def age_gate(request: UserRequest, *met: Playable | None) -> HttpResponse | None:
    """The way to the question, if the person must answer it before they meet these."""
    if any(each and each.asks_age_of(request.user) for each in met):
        return redirect(reverse("characters:age", query={"next": request.get_full_path()}))
    return None


@login_required
def confirm_age(request: UserRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "characters/age.html")
    request.user.age_confirmed_at = timezone.now() if request.POST.get("adult") else None
    request.user.save(update_fields=["age_confirmed_at"])
    onward = request.GET.get("next", "")
    goes_on = request.user.age_confirmed_at and url_has_allowed_host_and_scheme(onward, None)
    return HttpResponseRedirect(onward if goes_on else reverse("characters:gallery"))


def _met_by(user: User, kind: type[Any], pk: UUID) -> QuerySet[Any]:
    """Pictures also show to those who meet a private persona in a room or in a shared group."""
    one = kind.objects.filter(pk=pk)
    reviews = user.is_staff and user.has_perm(f"characters.view_{kind._meta.model_name}")
    if reviews and (under_review := one.reviewable()):
        return under_review
    groups = ChatGroup.objects.reviewable()
    if reviews and kind is Persona and (in_cast := one.filter(groups__in=groups)):
        return in_cast
    if kind is ChatGroup:
        return one.open_to(user) or one.filter(sessions__members__user=user)
    return (
        one.open_to(user)
        or one.filter(seats__session__members__user=user)
        or one.filter(groups__in=ChatGroup.objects.open_to(user))
    )


@login_required
@_kept_for_good
def avatar(request: UserRequest, kind: type[Any], pk: UUID, name: str) -> HttpResponse:
    who = _met_by(request.user, kind, pk).first()
    return _serve(who and who.avatar)


@login_required
@_kept_for_good
def picture(request: UserRequest, pk: UUID, name: str) -> HttpResponse:
    pictures = Picture.objects.filter(persona=pk, image=f"pictures/{name}")
    found = pictures.first() if _met_by(request.user, Persona, pk) else None
    return _serve(found.image if found else None)


def _serve(file: FieldFile | None) -> HttpResponse:
    if not file:
        raise Http404
    return picture_response(str(file.name))
