from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from characters.models.attachments import attach_in_order
from characters.models.personas import Persona, Preset
from characters.models.shared import Mount, Playable, rated_mature
from chatsettings.models import ChatSetting
from rpstudio.studio.models import USES


class SpeakerMode(models.TextChoices):
    DIRECTOR = "director", _("A director picks who speaks")
    FREE = "free", _("Each character decides")
    MANUAL = "manual", _("People pick who speaks")


class ChatGroup(Playable):
    personas = models.ManyToManyField(Persona, through="Casting", related_name="groups")
    speaker_mode = models.CharField(
        _("who speaks"), max_length=10, choices=SpeakerMode, default=SpeakerMode.FREE
    )
    opening = models.TextField(
        _("opening"), blank=True, help_text=_("Narration that sets the scene in a new chat.")
    )
    prompt = models.TextField(
        _("group prompt"), blank=True, help_text=_("What every character in the group is told.")
    )
    director_prompt = models.TextField(
        _("director prompt"), blank=True, help_text=_("What the director alone is told.")
    )
    director_edits_state = models.BooleanField(_("the director may change state"), default=False)

    class Meta(Playable.Meta):
        verbose_name = pgettext_lazy("of characters", "group")
        verbose_name_plural = pgettext_lazy("of characters", "groups")

    @classmethod
    def mature_ones(cls) -> Q:
        mature_cast = Casting.objects.filter(rated_mature("persona__"), group=OuterRef("pk"))
        return rated_mature() | Q(Exists(mature_cast), staff_rating="")


class Casting(models.Model):
    group = models.ForeignKey(ChatGroup, models.CASCADE, related_name="castings")
    persona = models.ForeignKey(
        Persona, models.CASCADE, related_name="castings", verbose_name=_("persona")
    )
    position = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = _("cast member")
        verbose_name_plural = _("cast")
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["group", "persona"], name="cast_once")]

    def __str__(self) -> str:
        return str(self.persona)


class GroupMount(Mount):
    group = models.ForeignKey(ChatGroup, models.CASCADE, related_name="mounts")

    class Meta(Mount.Meta):
        constraints = [
            models.UniqueConstraint(fields=["group", "setting"], name="mounted_once_on_group")
        ]


attach_in_order(ChatGroup, "cast", _("cast"), Casting, "group", "persona")
attach_in_order(ChatGroup, "settings", _("chat settings"), GroupMount, "group", "setting")
USES[Persona].append((ChatGroup, "personas"))
USES[Preset].append((ChatGroup, "personas__preset"))
USES[ChatSetting].append((ChatGroup, "mounts__setting"))
