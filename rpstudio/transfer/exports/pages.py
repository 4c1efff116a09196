from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from characters.models import Persona, Preset
from chatsettings.models import ChatSetting
from rpstudio.accounts.auth import UserRequest
from rpstudio.accounts.rates import throttle
from rpstudio.transfer.core.card_writing import write_charx, write_png
from rpstudio.transfer.exports.accounts import account_zip
from rpstudio.transfer.exports.chats import ChatFile
from rpstudio.transfer.exports.creations import character_of, original_of
from rpstudio.transfer.exports.downloads import download, file_download, json_download, spooled
from rpstudio.transfer.exports.reading_page import ReadingPage
from sessions.access import visit

CARDS = {"png": write_png, "charx": write_charx}
CHATS = {"jsonl": ChatFile, "html": ReadingPage}


def _reusable(model: type[Any], request: UserRequest, pk: UUID) -> Any:
    """Chatting with something is no leave to read its source."""
    return get_object_or_404(model.objects.reusable_by(request.user), pk=pk)


@login_required
def persona(request: UserRequest, pk: UUID, extension: str) -> HttpResponse:
    row = _reusable(Persona, request, pk)
    throttle(request.user, "heavy")
    card = CARDS[extension](character_of(row, request.user), original_of(row, request.user))
    return download(card, row.name, extension)


@login_required
def preset(request: UserRequest, pk: UUID) -> HttpResponse:
    row = _reusable(Preset, request, pk)
    return download(row.source.encode(), row.name, "md")


@login_required
def setting(request: UserRequest, pk: UUID) -> HttpResponse:
    row = _reusable(ChatSetting, request, pk)
    return json_download(row.document, row.name)


@login_required
def chat(request: UserRequest, pk: UUID, extension: str) -> FileResponse:
    visited = visit(request.user, pk)
    throttle(request.user, "heavy")
    file = spooled(CHATS[extension](visited))
    return file_download(request, file, visited.session.title, extension)


@login_required
@require_POST
def account(request: UserRequest) -> FileResponse:
    throttle(request.user, "heavy")
    file = account_zip(request.user)
    return file_download(request, file, f"rpstudio-{request.user.username}", "zip")
