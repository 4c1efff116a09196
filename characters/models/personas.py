from functools import lru_cache
from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.core.validators import RegexValidator
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from characters.core.presets import PresetText, parse_preset
from characters.models.attachments import attach_in_order
from characters.models.shared import Mount, Playable
from characters.models.uploads import picture_path, set_aside, show_picture
from chatsettings.models import ChatSetting
from rpstudio.studio.models import USES, Content, Creation, Visibility

_parsed = lru_cache(maxsize=256)(parse_preset)


class Preset(Creation):
    """The text that defines a character."""

    source = models.TextField(_("source"), blank=True)
    #: It was made along with a persona, and goes when no persona uses it any more.
    is_implicit = models.BooleanField(default=False, editable=False)

    class Meta(Creation.Meta):
        verbose_name = _("preset")
        verbose_name_plural = _("presets")

    @property
    def text(self) -> PresetText:
        return _parsed(self.source)

    def adopt(self, content: Content) -> None:
        self.is_implicit = False
        super().adopt(content)
        self.personas.update(revision=models.F("revision") + 1)


class Persona(Playable):
    """An AI that can be talked to."""

    preset = models.ForeignKey(
        Preset, models.RESTRICT, related_name="personas", verbose_name=_("preset")
    )
    #: Opening messages. A new chat shows the first, with the others as its variants.
    greetings = models.JSONField(_("greetings"), default=list, blank=True)

    class Meta(Playable.Meta):
        verbose_name = _("persona")
        verbose_name_plural = _("personas")
        indexes = [models.Index(fields=["-created_at"], name="newest_personas")]

    @classmethod
    def silenced_ones(cls) -> models.Q:
        return super().silenced_ones() | models.Q(preset__taken_down_at__isnull=False)

    @property
    def is_silenced(self) -> bool:
        return self.is_taken_down or self.preset.is_taken_down

    def content(self) -> Content:
        pictures = self.pictures.order_by("pk").values("name", "image", "is_sticker")
        return {
            **super().content(),
            "from_preset": str(self.preset_id or ""),
            "source": self.preset.source if self.preset_id else "",
            "pictures": list(pictures),
            "memory_blocks": list(self.memory_blocks.values(*MemoryBlock.PARTS)),
        }

    def adopt(self, content: Content) -> None:
        former = self.preset_id
        self.preset = self._preset_for(content)
        super().adopt(content)
        _drop_if_unused(former)
        self._adopt_pictures(content["pictures"])
        self._adopt_memory_blocks(content["memory_blocks"])

    def _preset_for(self, content: Content) -> Preset:
        """Editing a persona never changes another, and it never depends on somebody else's row."""
        own = Preset.objects.filter(owner=self.owner)
        chosen = own.filter(pk=content["from_preset"]).first() if content["from_preset"] else None
        is_as_chosen = chosen and chosen.source == content["source"]
        if chosen and is_as_chosen and (chosen.is_taken_down or not chosen.is_implicit):
            return chosen
        rewritable = own.filter(visibility=Visibility.PRIVATE, taken_down_at=None)
        preset = rewritable.filter(pk=self.preset_id).first()
        if not (
            preset
            and (preset.is_implicit or preset == chosen)
            and not preset.personas.exclude(pk=self.pk).exists()
        ):
            preset = Preset(owner=self.owner, is_implicit=True)
        if preset.is_implicit:
            preset.name = content["name"]
        preset.source = content["source"]
        preset.save()
        return preset

    def _adopt_pictures(self, wanted: list[dict[str, Any]]) -> None:
        have = {picture.name: picture for picture in self.pictures.all()}
        names = {each["name"] for each in wanted}
        gone = [picture for name, picture in have.items() if name not in names]
        for picture in gone:
            set_aside(picture.image, self.owner)
        for each in wanted:
            picture = have.get(each["name"]) or Picture(persona=self, name=each["name"])
            toggled = picture.is_sticker != each["is_sticker"]
            picture.is_sticker = each["is_sticker"]
            show_picture(picture, "image", each["image"], self.owner)
            if toggled and picture.pk:
                picture.save(update_fields=["is_sticker"])
        self.pictures.filter(pk__in=[picture.pk for picture in gone]).delete()

    def _adopt_memory_blocks(self, wanted: list[dict[str, Any]]) -> None:
        blocks = [{part: each[part] for part in MemoryBlock.PARTS} for each in wanted]
        if blocks != list(self.memory_blocks.values(*MemoryBlock.PARTS)):
            self.memory_blocks.all().delete()
            MemoryBlock.objects.bulk_create(MemoryBlock(persona=self, **each) for each in blocks)


@receiver(post_delete, sender=Persona)
def _persona_deleted(instance: Persona, **signal: Any) -> None:
    _drop_if_unused(instance.preset_id)


def _drop_if_unused(preset_id: UUID) -> None:
    alone = Preset.objects.filter(is_implicit=True, visibility=Visibility.PRIVATE, personas=None)
    alone.filter(pk=preset_id).delete()


class PersonaMount(Mount):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="mounts")

    class Meta(Mount.Meta):
        constraints = [
            models.UniqueConstraint(fields=["persona", "setting"], name="mounted_once_on_persona")
        ]


class Picture(models.Model):
    """A sticker, or a picture that the persona's messages show by name."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="pictures")
    name = models.CharField(_("name"), max_length=200)
    image = models.ImageField(_("picture"), upload_to=picture_path)
    is_sticker = models.BooleanField(_("offer it as a sticker"), default=True)

    class Meta:
        verbose_name = _("picture")
        verbose_name_plural = _("stickers and pictures")
        constraints = [models.UniqueConstraint(fields=["persona", "name"], name="picture_names")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        name = PurePath(str(self.image.name)).name
        return reverse("characters:picture", args=[self.persona_id, name])


class MemoryBlock(models.Model):
    """Something that the persona always has in mind, under the world-state engine."""

    PARTS = ("label", "title", "description", "text")

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="memory_blocks")
    label = models.CharField(
        _("label"),
        max_length=100,
        validators=[RegexValidator(r"^[A-Za-z0-9_-]+\Z", _("Use letters, digits, - and _."))],
    )
    title = models.CharField(_("title"), max_length=200, blank=True)
    description = models.TextField(_("when it matters"), blank=True)
    text = models.TextField(_("text"), blank=True)

    class Meta:
        verbose_name = _("memory block")
        verbose_name_plural = _("memory blocks")
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["persona", "label"], name="block_labels")]

    def __str__(self) -> str:
        return self.title or self.label


attach_in_order(Persona, "settings", _("chat settings"), PersonaMount, "persona", "setting")
USES[Preset].append((Persona, "preset"))
USES[ChatSetting].append((Persona, "mounts__setting"))
