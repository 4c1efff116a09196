"""Where a person keeps their reply profiles."""

from typing import Any

from django import forms
from django.contrib.auth.mixins import LoginRequiredMixin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse_lazy
from django.views.generic import CreateView, DeleteView, ListView, UpdateView

from rpstudio.llm.models import SamplingProfile


class ProfileForm(forms.ModelForm[SamplingProfile]):
    class Meta:
        model = SamplingProfile
        fields = [
            *("name", "max_tokens", "reasoning_effort", "temperature", "top_p", "top_k", "min_p"),
            *("frequency_penalty", "presence_penalty", "repetition_penalty"),
            *("opening_prompt", "closing_prompt"),
        ]
        widgets = {name: forms.Textarea({"rows": 5}) for name in fields if "prompt" in name}


class OwnProfiles(LoginRequiredMixin):
    request: HttpRequest
    success_url: Any = reverse_lazy("llm:profiles")

    def get_queryset(self) -> QuerySet[SamplingProfile]:
        return SamplingProfile.objects.filter(owner=self.request.user.pk)


class ProfileList(OwnProfiles, ListView[SamplingProfile]):
    template_name = "llm/profiles.html"


class NewProfile(OwnProfiles, CreateView[SamplingProfile, ProfileForm]):
    form_class = ProfileForm
    template_name = "llm/profile.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        blank = SamplingProfile(owner_id=self.request.user.pk)
        return super().get_form_kwargs() | {"instance": blank}


class EditProfile(OwnProfiles, UpdateView[SamplingProfile, ProfileForm]):
    form_class = ProfileForm
    template_name = "llm/profile.html"


class DeleteProfile(OwnProfiles, DeleteView[SamplingProfile, Any]):
    http_method_names = ["post"]
