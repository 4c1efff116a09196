"""All that a creation can say or show, and all that it is built from, for staff."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from characters.models import ChatGroup, Persona, Playable
from characters.models.attachments import ATTACHMENTS
from rpstudio.studio.comparing import outline
from rpstudio.studio.models import Creation

PAGE_CHARACTERS = 500_000

_LABELS = {
    "source": _("preset"),
    "document": _("Source"),
    "memory_blocks": _("memory blocks"),
    "extras": _("other keys"),
    "pictures": _("stickers and pictures"),
}
#: Keys of the content that reach no reader and no model as text.
_UNREAD = {"from_preset", "picture", "rehearsals", "speaker_mode"}


class Section(NamedTuple):
    #: The kind and name of the creation that it belongs to.
    part: str
    label: str
    value: Any
    #: Each picture's address and name.
    pictures: tuple[tuple[str, str], ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(outline(self.value))


@dataclass(frozen=True)
class Dossier:
    #: Those of one page.
    sections: list[Section]
    pages: range
    #: Of every page, in any language.
    digest: str


def dossier_of(row: Creation, page: int = 1) -> Dossier:
    shown, digest, number, room = [], blake2b(digest_size=16), 1, PAGE_CHARACTERS
    for section in sections_of(row):
        if room <= 0:
            number, room = number + 1, PAGE_CHARACTERS
        written = repr((section.value, section.pictures))
        digest.update(written.encode())
        room -= len(written)
        if number == page:
            shown.append(section)
    return Dossier(shown, range(1, number + 1), digest.hexdigest())


def sections_of(row: Creation, *, in_group: bool = False) -> Iterator[Section]:
    """Made from the whole content, so that no field added later can be missing from it."""
    part = f"{capfirst(row._meta.verbose_name)} · {row.name}"
    lists = ATTACHMENTS.get(type(row), {})
    labels = {field.name: field.verbose_name for field in row._meta.concrete_fields} | _LABELS
    content = row.content()
    if isinstance(row, Playable) and (pictures := tuple(_pictures_of(row))):
        yield Section(part, capfirst(str(labels["pictures"])), None, pictures)
    for key, value in content.items():
        if value and key not in {*lists, *_UNREAD, "pictures"}:
            yield Section(part, capfirst(str(labels.get(key, key))), value)
    for title, text in row.documents():
        yield Section(part, "", f"# {title}\n{text}")
    for key, attachment in lists.items():
        # A persona's own chat settings do not apply in a group.
        for pk in () if in_group and key == "settings" else content[key]:
            for held in attachment.target.objects.filter(pk=pk):
                yield from sections_of(held, in_group=isinstance(row, ChatGroup))


def _pictures_of(row: Playable) -> Iterator[tuple[str, str]]:
    if row.avatar:
        yield row.avatar_url, row.name
    for picture in row.pictures.order_by("pk") if isinstance(row, Persona) else ():
        yield picture.get_absolute_url(), picture.name
