from contextlib import suppress

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from rpstudio.llm.core.errors import ModelError
from rpstudio.llm.local import supervisor
from rpstudio.llm.templatetags.built_in import built_in_for


@login_required
def built_in(request: HttpRequest) -> HttpResponse:
    """The built-in model's state, as a piece of a page. Posting starts the model."""
    if request.method == "POST" and (target := built_in_for(request.user)):
        with suppress(ModelError):  # The answer says that it is not installed.
            supervisor.start(target)
    return render(request, "llm/built_in.html")
