"""The pages on which a creator picks a recipe, fills it in and mounts it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from chatsettings.core import limits
from chatsettings.core.documents import TELLTALES, Document, merge, parse_setting
from chatsettings.core.patterns.matching import Budget
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.scripts import Performance, Rehearsal, perform
from chatsettings.models import ChatSetting
from chatsettings.studio import bench
from chatsettings.studio.mounting import HostField, mount
from chatsettings.studio.recipes import CHARACTER, PERSON, RECIPES, Recipe
from rpstudio.accounts.models import User
from rpstudio.problems import Refused
from rpstudio.studio import revisions
from rpstudio.studio.editors import CreationEditor
from rpstudio.studio.forms import invalid
from rpstudio.studio.owned import creator


class Destination(forms.Form):
    setting: forms.Field = forms.ModelChoiceField(
        None, label=_("Add it to"), required=False, empty_label=_("A new chat setting")
    )
    host = HostField()

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        own = ChatSetting.objects.owned_by(user).only("name").order_by("name")
        self.fields["setting"].queryset = own  # type: ignore[attr-defined]
        self.fields["host"].offer(user, _("Nobody yet"))  # type: ignore[attr-defined]


def cook(recipe: Recipe, base: Document) -> tuple[Document, Rulebook, Performance]:
    """The setting with a filled-in recipe added, and its rehearsal. Raises `Refused`."""
    entries = list(recipe.entries(base, **recipe.cleaned_data))
    lists = {key: [one for one in entries if sign in one] for sign, key in TELLTALES.items()}
    document = merge(base, {key: listed for key, listed in lists.items() if listed})
    book = Rulebook([parse_setting(document)])
    cast = {PERSON: gettext("Ming"), CHARACTER: gettext("Mira")}
    steps = [
        line.model_copy(update={"by": cast.get(line.by or "")})
        for line in recipe.rehearsal(base, **recipe.cleaned_data)
    ]
    rehearsal = Rehearsal(
        name=str(recipe.title),
        user=cast[PERSON],
        characters=[cast[CHARACTER], gettext("Oren")],
        language=get_language(),
        steps=steps,
    )
    budget = Budget(limits.REHEARSAL_SECONDS)
    return document, book, perform(rehearsal, book, timezone.localtime(), budget)


def _with_test(tests: list[Any], recording: Rehearsal) -> list[Any]:
    """A recipe's test expects only the fields' values, so that rewording it is no fault."""
    test = recording.model_dump(mode="json", exclude_none=True)
    for step in test["steps"]:
        step["expect"] = {"state": step["expect"]["state"]}
    return [*(one for one in tests if one.get("name") != test["name"]), test][: limits.REHEARSALS]


class RecipePages(CreationEditor):
    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("recipes/", guarded(self.gallery_view), name="recipes"),
            path("recipes/<slug:slug>/", guarded(self.recipe_view), name="recipe"),
            *super().get_urls(),
        ]

    def gallery_view(self, request: HttpRequest) -> HttpResponse:
        context = {"title": _("Recipes"), "recipes": {s: kind() for s, kind in RECIPES.items()}}
        return self.page(request, "chatsettings/recipes.html", context)

    def recipe_view(self, request: HttpRequest, slug: str) -> HttpResponse:
        if not (kind := RECIPES.get(slug)):
            raise Http404
        user = creator(request)
        usual = {name: blank.initial for name, blank in kind.base_fields.items()}
        data = request.POST or usual | {
            key: request.GET.get(key) for key in Destination.base_fields
        }
        recipe, destination, preview = kind(data), Destination(user, data), ""
        if recipe.is_valid() and destination.is_valid():
            chosen = destination.cleaned_data["setting"]
            row = ChatSetting.objects.get(pk=chosen.pk) if chosen else ChatSetting(owner=user)
            content = revisions.working_content(row)
            try:
                base = content["document"] or {"version": 1, "name": recipe.name}
                document, book, performance = cook(recipe, base)
            except Refused as refusal:
                recipe.add_error(None, invalid(refusal.problems))
            else:
                if "_save" in request.POST:
                    tests = _with_test(content["rehearsals"], performance.recording)
                    changes = {"document": document, "name": document["name"], "rehearsals": tests}
                    self.serve(request, row, changes, destination.cleaned_data["host"])
                    return redirect(self.url("change", row.pk))
                preview = bench.to_html(performance, book)
        context = {"title": kind.title, "recipe": recipe, "destination": destination}
        return self.page(request, "chatsettings/recipe.html", context | {"preview": preview})

    @transaction.atomic
    def serve(self, request: HttpRequest, row: ChatSetting, changes: Any, host: Any) -> None:
        is_live = revisions.save(row, changes)
        said = _("Saved.") if is_live else _("Saved as a draft. Others get it when you publish.")
        messages.success(request, f"{said} {mount(row, host)}" if host else said)
        self.saved(request, row, changes)
