from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page

from rpstudio.accounts.auth import UserRequest
from sessions.access import visit
from sessions.attachments.models import Attachment
from sessions.context.transcript import line
from sessions.ledger.reading import Reader


@login_required
@cache_control(private=True, no_cache=True)
@conditional_page
def download(request: UserRequest, session_id: UUID, message_id: int, key: str) -> HttpResponse:
    """For the members who can read the message that it came with."""
    chat = visit(request.user, session_id)
    message = chat.message(message_id)
    if key not in (each.id for each in line(chat, message, Reader.person(chat.member)).attachments):
        raise Http404
    return file_response(get_object_or_404(message.attachments, pk=key))


def file_response(attachment: Attachment) -> HttpResponse:
    is_image = attachment.is_image
    return HttpResponse(
        attachment.read(),
        content_type="image/jpeg" if is_image else "text/plain; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(not is_image, attachment.name)},
    )
