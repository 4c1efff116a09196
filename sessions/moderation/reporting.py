"""Drafts of reports. Each holds its snapshot, and is saved once its reporter has said why."""

from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.db.models.fields.files import FieldFile
from PIL import Image

from characters.dossier import dossier_of
from characters.models import ChatGroup, Persona, Playable
from rpstudio.accounts.models import User
from rpstudio.accounts.rates import throttle
from sessions.access import Visit
from sessions.attachments.models import Attachment
from sessions.attachments.projection import attached_to
from sessions.ledger.reading import Reader, view
from sessions.models import Entry, Member
from sessions.moderation.models import Report
from sessions.speaking.core.judging import as_script

#: How many messages a report carries besides its subject.
CONTEXT_MESSAGES = 10


def about_message(chat: Visit, entry_id: int) -> Report:
    message = chat.message(entry_id)
    seat = next((seat for seat in chat.seats if seat.pk == message.seat_id), None)
    seen = view(chat, message, Reader.person(chat.member)).safe_text
    earlier = chat.session.entries.messages().filter(seq__lt=message.seq).order_by("-seq")
    files = (f"📎 {each.name}\n{each.excerpt}".strip() for each in attached_to(message))
    return Report(
        kind=Report.Kind.MESSAGE,
        subject=message.sender,
        # Rules may have made it read otherwise than it was written.
        snapshot=_paragraphs(*dict.fromkeys([seen, message.text]), *files),
        context=_as_seen(chat, earlier[:CONTEXT_MESSAGES]),
        session=chat.session,
        seq=message.seq,
        persona=_answerable(seat.persona) if seat and seat.persona else None,
        accused=message.author,
    )


def about_person(chat: Visit, member: Member) -> Report:
    written = chat.session.entries.messages().filter(author=member.user).order_by("-seq")
    description = member.identity.description if member.identity else ""
    return Report(
        kind=Report.Kind.PERSON,
        subject=member.name,
        snapshot=_paragraphs(f"{member.name} ({member.user.username})", description),
        context=_as_seen(chat, written[:CONTEXT_MESSAGES]),
        session=chat.session,
        accused=member.user,
    )


def about_creation(creation: Persona | ChatGroup) -> Report:
    report = Report(subject=creation.name, accused=creation.owner)
    if isinstance(creation, Persona):
        report.kind, report.persona = Report.Kind.PERSONA, _answerable(creation)
    else:
        report.kind, report.group = Report.Kind.GROUP, _answerable(creation)
    parts = (each for each in dossier_of(creation).sections if each.text)
    report.snapshot = _paragraphs(*(f"[{each.part} · {each.label}]\n{each.text}" for each in parts))
    return report


def file_report(reporter: User, report: Report) -> None:
    throttle(reporter, "report")
    report.reporter, report.pictures = reporter, list(map(_small_copy, _pictures_in(report)))
    report.save()


def _answerable(creation: Playable) -> Any:
    """What staff decide about an original reaches its trial copy, but not the other way round."""
    return creation.trial_of or creation


def _as_seen(chat: Visit, newest_first: Iterable[Entry]) -> str:
    reader = Reader.person(chat.member)
    said = [(each.sender, view(chat, each, reader).safe_text) for each in newest_first]
    return as_script((sender, text) for sender, text in reversed(said) if text)


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _pictures_in(report: Report) -> list[FieldFile]:
    if report.seq:
        sent = Attachment.objects.filter(messages__session=report.session, messages__seq=report.seq)
        return [each.file for each in sent.filter(is_image=True)]
    creation = report.persona or report.group
    return [creation.avatar] if creation and creation.avatar else []


def _small_copy(stored: FieldFile) -> str:
    copy = BytesIO()
    with stored.open("rb") as file, Image.open(file) as picture:
        picture.thumbnail((640, 640))
        picture.save(copy, "WEBP")
    return f"data:image/webp;base64,{b64encode(copy.getvalue()).decode()}"
