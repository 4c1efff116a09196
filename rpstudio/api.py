"""The HTTP API. Each of our apps that has an `api` module adds that module's `router`."""

from importlib import import_module

from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import module_has_submodule
from django.utils.translation import gettext
from ninja import NinjaAPI
from ninja.errors import ValidationError
from ninja.security import SessionAuth

from rpstudio.accounts.auth import TokenAuth
from rpstudio.accounts.rates import TooOften
from rpstudio.problems import Problem, Refused

api = NinjaAPI(title="RP Studio", auth=[TokenAuth(), SessionAuth()], urls_namespace="api")

for app in apps.get_app_configs():
    is_ours = app.name.startswith(("rpstudio.", "sessions", "characters", "chatsettings"))
    if is_ours and module_has_submodule(app.module, "api"):
        api.add_router("", import_module(f"{app.name}.api").router)


@api.exception_handler(Refused)
def refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    problems = [problem.as_json(gettext) for problem in refusal.problems]
    detail = " ".join(each["message"] for each in problems if each["severity"] == "error")
    response = api.create_response(request, {"detail": detail, "problems": problems}, status=422)
    if isinstance(refusal, TooOften):
        response.status_code, response["Retry-After"] = 429, refusal.retry_after
    return response


@api.exception_handler(ValidationError)
def malformed(request: HttpRequest, invalid: ValidationError) -> HttpResponse:
    """In the same shape as any other refusal."""

    def problem(error: dict[str, str]) -> Problem:
        # The first steps of a place name the part of the request and the view's own argument.
        path = ".".join(map(str, error["loc"][2:] or error["loc"][-1:]))
        blanks = {"path": path, "cause": error["msg"]}
        return Problem(f"request.{error['type']}", "%(path)s: %(cause)s.", blanks, path=path)

    return refused(request, Refused(*map(problem, invalid.errors)))


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, denial: PermissionDenied) -> HttpResponse:
    return api.create_response(request, {"detail": str(denial)}, status=403)
