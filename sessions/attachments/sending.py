"""Puts uploaded files on a message, and shows them with it."""

from collections.abc import Sequence
from uuid import UUID

from django.template.loader import render_to_string

from rpstudio.accounts.models import User
from rpstudio.problems import Problem, Refused, gettext_noop
from sessions.access import Visit
from sessions.attachments.models import Attachment
from sessions.attachments.projection import EXCERPT, Attached, attached_for, attached_to
from sessions.ledger.reading import Reader
from sessions.models import Entry

MOST = 6


def uploads_of(user: User, ids: Sequence[UUID]) -> list[Attached]:
    if len(ids) > MOST:
        wording = gettext_noop("A message can carry %(limit)s files at most.")
        raise Refused(
            Problem("attachment.too-many", wording, {"limit": MOST}, path="attachment_ids")
        )
    found = Attachment.objects.filter(owner=user).in_bulk(ids)
    if len(found) < len(set(ids)):
        wording = gettext_noop("An attached file is no longer there. Attach it again.")
        raise Refused(Problem("attachment.missing", wording, path="attachment_ids"))
    return [_described(found[each]) for each in dict.fromkeys(ids)]


def caption(files: Sequence[Attached]) -> str:
    """The words of a message that was sent without any."""
    return "\n".join(f"📎 {each.name}" for each in files)


def carry(message: Entry, files: Sequence[Attached]) -> None:
    """Before the message is stored."""
    if files:
        message.data["attachments"] = [each._asdict() for each in files]


def hold(message: Entry) -> None:
    """Once it is stored. A file lasts for as long as some message holds it."""
    if not message.erased and (files := attached_to(message)):
        message.attachments.add(*Attachment.objects.filter(pk__in=[each.id for each in files]))


def as_html(chat: Visit, message: Entry, view: str) -> str:
    files = attached_for(chat, message, Reader.person(chat.member), view)
    context = {"files": files, "message": message}
    return render_to_string("attachments/files.html", context) if files else ""


def _described(attachment: Attachment) -> Attached:
    text = "" if attachment.is_image else attachment.read().decode()
    return Attached(
        attachment.pk.hex, attachment.name, attachment.is_image, len(text), text[:EXCERPT]
    )
