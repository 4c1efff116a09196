"""Cards and chats name lorebooks that are files of their own. Either may be imported first."""

from django.utils import timezone
from django.utils.translation import gettext_noop

from characters.models import Persona
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.transfer.core.names import short_name, stem_of
from rpstudio.transfer.core.notes import LEFT_OUT, Notes
from rpstudio.transfer.imports.creations import mount
from rpstudio.transfer.models import Report
from sessions.models import Session

MISSING = "world"


def find_world(owner: User, name: str) -> ChatSetting | None:
    """SillyTavern knows a book by its file's name, whatever name it has inside."""
    settings = ChatSetting.objects.owned_by(owner).defer("document").order_by("created_at")
    reports = Report.objects.filter(batch__owner=owner, kind="lorebook", world=short_name(name))
    filed = settings.filter(pk__in=reports.values("chat_setting"))
    return filed.last() or settings.filter(name=name).last()


def world_in(path: str) -> str:
    return short_name(stem_of(path))


def link_world(owner: User, holder: Persona | Session, name: str, notes: Notes) -> None:
    if world := find_world(owner, name):
        mount(holder, [world])
    else:
        wording = gettext_noop(
            "It uses a lorebook that is a file of its own: %(names)s. Import that file too, and "
            "it is added here."
        )
        notes.left_out(MISSING, wording, name)


def supply_world(owner: User, world: ChatSetting, path: str) -> None:
    """To the cards and chats that came without it."""
    naming = Report.objects.filter(batch__owner=owner, world__in=(world.name, world_in(path)))
    for report in naming.defer("original"):
        problems = [one for one in report.problems if one["code"] != LEFT_OUT + MISSING]
        if (holder := report.persona or report.session) and problems != report.problems:
            was_untouched = report.is_untouched
            mount(holder, [world])
            # What it made is now whole, which is no edit.
            report.created_at = timezone.now() if was_untouched else report.created_at
            report.problems = problems
            report.save(update_fields=["problems", "created_at"])
