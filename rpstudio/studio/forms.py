import json
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused
from rpstudio.studio import revisions
from rpstudio.studio.models import SHARING, Content, Creation, Visibility


def invalid(problems: Iterable[Problem]) -> ValidationError:
    """The errors among these problems, for a form to raise."""
    errors = (problem for problem in problems if problem.severity == "error")
    return ValidationError([ValidationError(placed(error), code=error.code) for error in errors])


def placed(problem: Problem) -> str:
    message = problem.message(_)
    if problem.line is None:
        return message
    return _("Line %(line)s: %(message)s") % {"line": problem.line, "message": message}


class Text(forms.CharField):
    """Browsers post line breaks as CRLF. Left so, they would make every save look like a change."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class EditorForm(forms.ModelForm[Any]):
    """Shows a creation's draft, and will not save over a change that it has not seen."""

    # The admin sets these on the class that it makes for each request.
    user: User
    #: What saving the form has just run into, such as a full storage quota.
    refusal: Refused | None = None

    based_on = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, instance: Any = None, **kwargs: Any) -> None:
        assert self._meta.model
        instance = instance or self._meta.model()
        self.content: Content
        if isinstance(instance, Creation):
            self.draft = revisions.draft_of(instance)
            self.content = instance.content() | self.draft
            self._seen = self.content | model_to_dict(instance, SHARING)
            instance.wear(self.draft)
        else:
            self.content = self._seen = model_to_dict(instance)
        version = "" if instance._state.adding else self._version
        kwargs["initial"] = {**self.content, **(kwargs.get("initial") or {}), "based_on": version}
        super().__init__(*args, **kwargs | {"instance": instance})

    @cached_property
    def _version(self) -> str:
        text = json.dumps(self._seen, sort_keys=True, default=str)
        return blake2b(text.encode(), digest_size=12).hexdigest()

    def clean_based_on(self) -> str:
        if self.instance._state.adding or self.cleaned_data["based_on"] == self._version:
            return self._version
        # Now that they have been told, saving again is a choice.
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data[self.add_prefix("based_on")] = self._version
        raise ValidationError(
            _(
                "This was changed somewhere else after you opened it, so nothing was saved. "
                "What you typed is still here. Save again to replace the other version."
            ),
            code="conflict",
        )

    def clean_visibility(self) -> str:
        if self.instance.is_taken_down and self.cleaned_data["visibility"] != Visibility.PRIVATE:
            raise ValidationError(_("Staff took this down, so it cannot be shared again."))
        return self.cleaned_data["visibility"]

    def full_clean(self) -> None:
        super().full_clean()
        if self.refusal:
            self.add_error(None, invalid(self.refusal.problems))

    def cleaned_content(self) -> Content:
        """The content as it is to be saved. A field fills the key that has its name."""
        typed = {key: self.cleaned_data[key] for key in self.content.keys() & self.cleaned_data}
        columns = {name: getattr(self.instance, name) for name in self.instance.content_columns()}
        return self.content | typed | columns
