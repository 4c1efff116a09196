from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from characters.models import ChatGroup, Persona
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import User
from rpstudio.llm.models import SamplingProfile
from rpstudio.transfer.core.notes import APPROXIMATED, LEFT_OUT
from sessions.models import Session

KINDS = {
    "card": _("Character card"),
    "preset": _("Preset"),
    "chat-setting": _("Chat setting"),
    "lorebook": _("Lorebook"),
    "regex": _("Regex scripts"),
    "chat": _("Chat"),
    "completion-preset": _("Reply profile"),
    "memory-block": _("Memory block"),
    "group": _("Group"),
    "account": _("Account"),
}


class Batch(models.Model):
    """The files that a person brought at one time."""

    #: A batch that has made no headway for this long was cut off, by a restart for instance.
    PATIENCE = timedelta(minutes=5)

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    total = models.PositiveIntegerField(default=0)
    #: In files. A long chat counts for the part of it that is stored so far.
    done = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"{self.done:.0f}/{self.total}"

    @property
    def is_running(self) -> bool:
        return self.done < self.total and timezone.now() - self.updated_at < self.PATIENCE


class Report(models.Model):
    """What came of one file. It goes when what it made is deleted, and takes the original along."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="reports")
    created_at = models.DateTimeField(auto_now_add=True)
    file = models.CharField(max_length=500)
    #: Of the file and of what it was imported into. Empty unless it made something new.
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    kind = models.CharField(max_length=20, choices=KINDS, blank=True)
    name = models.CharField(max_length=200)
    counts = models.JSONField(default=dict)
    #: In the language that the person used at the time.
    problems = models.JSONField(default=list)
    is_refused = models.BooleanField(default=False)
    #: The file's own JSON, so that a card leaves with the fields that we have no use for.
    original = models.JSONField(null=True)
    #: The name of the lorebook file that it is, or that it uses.
    world = models.CharField(max_length=200, blank=True)

    persona = models.ForeignKey(Persona, models.CASCADE, null=True, related_name="+")
    chat_setting = models.ForeignKey(ChatSetting, models.CASCADE, null=True, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="+")
    group = models.ForeignKey(ChatGroup, models.CASCADE, null=True, related_name="+")
    profile = models.ForeignKey(SamplingProfile, models.CASCADE, null=True, related_name="+")

    MADE = ("persona", "chat_setting", "session", "group", "profile")
    #: On the report page, the names of whatever its setting is mounted on.
    users: list[str]

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.file

    @property
    def is_untouched(self) -> bool:
        """Whether what it made is still just as the file has it."""
        if self.session:
            return not self.session.entries.filter(revision__gt=1).exists()
        rows = [self.persona, self.chat_setting, self.group]
        if self.persona:
            mounted = ChatSetting.objects.filter(personamounts__persona=self.persona)
            rows += [self.persona.preset, *mounted.defer("document")]  # type: ignore[list-item]
        return all(row.updated_at <= self.created_at for row in rows if row)

    @property
    def lacks_persona(self) -> bool:
        return any(problem["code"] == "import.no-persona" for problem in self.problems)

    @property
    def sections(self) -> list[tuple[str, list[dict[str, object]]]]:
        """The problems under their headings."""
        headings = {LEFT_OUT: _("Left out"), APPROXIMATED: _("Approximated"), "": _("Good to know")}
        sections: dict[str, list[dict[str, object]]] = {}
        for problem in self.problems:
            heading = next(headings[key] for key in headings if problem["code"].startswith(key))
            is_error = problem["severity"] == "error"
            sections.setdefault(str(_("Not imported") if is_error else heading), []).append(problem)
        return list(sections.items())
