"""An editor's source tab: the whole content as JSON, to and from its form."""

import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, JsonResponse, QueryDict
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from characters.core.scenes import check_overrides
from chatsettings.core.shapes import read_json, unstorable
from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused, gettext_noop, refuse_errors
from rpstudio.studio.forms import EditorForm, Text, invalid, placed
from rpstudio.studio.live import LiveText, Reading, syntax
from rpstudio.studio.models import Content
from rpstudio.studio.owned import OwnedAdmin
from rpstudio.studio.rows import RowsField
from rpstudio.studio.subforms import as_posted, errors_of

_SHAPES = {
    str: gettext_noop("“%(key)s” must be text."),
    bool: gettext_noop("“%(key)s” must be true or false."),
    list: gettext_noop("“%(key)s” must be a list."),
    dict: gettext_noop("“%(key)s” must be an object."),
}


def read_object(text: str) -> dict[str, Any]:
    found = list(read_json(text))
    if len(found) != 1 or not isinstance(found[0], dict):
        raise Refused(Problem("value.invalid", gettext_noop("The source must be one JSON object.")))
    refuse_errors(unstorable(found[0]))
    return found[0]


@syntax("json")
def read_source(text: str, options: Any, user: User) -> Reading:
    if text:
        read_object(text)
    return Reading()


class WithSource(EditorForm):
    json = Text(
        label=_("JSON"),
        required=False,
        widget=LiveText("json", {"rows": 16}),
        help_text=_("All of it in one text. Keys that RP Studio does not know are kept."),
    )
    #: Set while the source has changes that the other fields do not show yet.
    json_is_newer = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(data, *args, **kwargs)
        self.source_problems: tuple[Problem, ...] = ()
        if data and data.get("json_is_newer"):
            try:
                self.data = QueryDict(mutable=True)
                for name, values in (dict(data.lists()) | self.values_from_source(data)).items():
                    self.data.setlist(name, values)
            except Refused as refusal:
                self.data, self.source_problems = data, refusal.problems

    def clean_json(self) -> str:
        if self.source_problems:
            raise invalid(self.source_problems)
        return ""

    def as_source(self) -> str:
        content = self.content | {k: v for k, v in self.cleaned_data.items() if k in self.content}
        extras = content.pop("extras")
        return json.dumps(content | extras, ensure_ascii=False, indent=2)

    def values_from_source(self, data: Any) -> dict[str, list[str]]:
        """What the other fields would post if they showed the source."""
        given = read_object(data.get("json", ""))
        keys = self.content.keys() - {"extras"}
        content = {key: given.pop(key) for key in keys & given.keys()}
        refuse_errors(self._misshapen(content))
        check_overrides(content.get("scene", {}))
        blank = type(self.instance)().content() | {"from_preset": self.content.get("from_preset")}
        stored = type(self.instance).objects.filter(pk=self.instance.pk).first()
        shown = type(self)(instance=stored, initial=blank | content | {"extras": given})
        posted = as_posted(shown)
        ours = {
            name: values for name, values in posted.items() if name.split("-")[0] in self.content
        }
        return ours | {"json_is_newer": [""]}

    def _misshapen(self, content: Content) -> list[Problem]:
        problems = []
        for key, value in content.items():
            shape, field = type(self.content[key]), self.fields.get(key)
            try:
                if type(value) is not shape:
                    raise ValidationError(key)
                if isinstance(field, RowsField):
                    field.to_python(value)
            except ValidationError:
                problems.append(Problem("value.invalid", _SHAPES[shape], {"key": key}))
        return problems


class SourceTab(OwnedAdmin):
    """For an editor whose form is `WithSource`."""

    def get_urls(self) -> list[URLPattern]:
        convert = require_POST(self.convert)
        name = f"{self.opts.app_label}_{self.opts.model_name}_convert_new"
        return [
            path("add/convert/", self.admin_site.admin_view(convert), name=name),
            self.route("change/convert/", convert, "convert"),
            *super().get_urls(),
        ]

    def convert(self, request: HttpRequest, object_id: str | None = None) -> JsonResponse:
        row = self.own_row(request, object_id) if object_id else None
        return _converted(request, self.get_form(request, row)(request.POST, instance=row))


def _converted(request: HttpRequest, form: WithSource) -> JsonResponse:
    """For a change of tab: the values to fill in on the other side."""
    if request.POST.get("json_is_newer"):
        errors = [placed(problem) for problem in form.source_problems]
        values = {} if errors else form.values_from_source(request.POST)
    else:
        # What is still empty, or was changed in another tab, can wait until it is saved.
        for name in list(form.errors):
            if form.has_error(name, "required") or name == "based_on":
                del form.errors[name]
        errors = errors_of(form)
        values = {} if errors else {"json": [form.as_source()]}
    if errors:
        return JsonResponse({"errors": [gettext("Put this right first:"), *errors]}, status=422)
    return JsonResponse({"values": values})
