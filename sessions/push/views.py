from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.views.decorators.cache import cache_control

from rpstudio.accounts.auth import UserRequest
from sessions.push.devices import this_device
from sessions.push.sending import public_key


@cache_control(max_age=3600)
def manifest(request: HttpRequest) -> HttpResponse:
    icons = [
        {"src": static(f"push/{name}.png"), "sizes": size, "type": "image/png", "purpose": purpose}
        for name, size, purpose in (
            ("icon-192", "192x192", "any"),
            ("icon-512", "512x512", "any"),
            ("icon-full", "512x512", "maskable"),
        )
    ]
    app = {"id": "/", "name": "RP Studio", "start_url": "/", "display": "standalone"}
    looks = {"background_color": "#faf6ef", "theme_color": "#faf6ef", "icons": icons}
    return JsonResponse(app | looks, content_type="application/manifest+json")


def worker(request: HttpRequest) -> HttpResponse:
    """From the root, and not with the static files: a worker's address limits what it covers."""
    return render(request, "push/worker.js", content_type="text/javascript")


@login_required
def notifications(request: UserRequest) -> HttpResponse:
    context = {"device": this_device(request).first(), "key": public_key()}
    return render(request, "push/notifications.html", context)
