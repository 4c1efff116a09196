from functools import lru_cache
from pathlib import PurePath

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from characters.core.presets import PresetText, parse_preset
from characters.models.shared import Mount, Playable, picture_path
from rpstudio.studio.models import Creation

_parsed = lru_cache(maxsize=256)(parse_preset)


class Preset(Creation):
    """The text that defines a character."""

    source = models.TextField(_("source"), blank=True)

    class Meta:
        verbose_name = _("preset")
        verbose_name_plural = _("presets")

    @property
    def text(self) -> PresetText:
        return _parsed(self.source)


class Persona(Playable):
    """An AI that can be talked to."""

    preset = models.ForeignKey(
        Preset, models.RESTRICT, related_name="personas", verbose_name=_("preset")
    )
    #: Opening messages. A new chat shows the first, with the others as its variants.
    greetings = models.JSONField(_("greetings"), default=list, blank=True)

    class Meta:
        verbose_name = _("persona")
        verbose_name_plural = _("personas")
        indexes = [models.Index(fields=["-created_at"], name="newest_personas")]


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
