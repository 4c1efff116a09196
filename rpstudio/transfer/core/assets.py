"""A card's pictures, wherever its addresses say that they are."""

from collections.abc import Callable

from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits, pictures
from rpstudio.transfer.core.cards import Card, Extensions
from rpstudio.transfer.core.contents import Picture
from rpstudio.transfer.core.foreign import Foreign
from rpstudio.transfer.core.names import short_name
from rpstudio.transfer.core.notes import Notes
from rpstudio.transfer.core.text import from_base64

#: The first is misspelt in the standard. The last is a PNG's own chunk, as RisuAI writes them.
IN_THE_FILE = ("embeded://", "embedded://", "__asset:")
DEFAULT = "ccdefault:"
#: Finds a file that came with the card, by its path.
Fetch = Callable[[str], bytes | None]


class Asset(Foreign):
    type: str = ""
    uri: str = ""
    name: str = ""

    @property
    def path(self) -> str | None:
        found = (self.uri.removeprefix(one) for one in IN_THE_FILE if self.uri.startswith(one))
        return next(found, None)


def assets_of(card: Card, extensions: Extensions, notes: Notes) -> list[Asset]:
    given = list(card.assets)
    # Before V3, RisuAI listed pictures as [name, address] among its extensions.
    for key, kind in (("emotions", "emotion"), ("additionalAssets", "x-risu-asset")):
        listed = extensions.risuai.pop(key, None)
        for one in listed if isinstance(listed, list) else ():
            if isinstance(one, list) and len(one) > 1:
                uri = one[1] if ":" in str(one[1]) else f"data:;base64,{one[1]}"
                given.append({"type": kind, "name": one[0], "uri": uri})
    limits.require_count(len(given), limits.PICTURES, "assets")
    return [Asset.read(one, f"assets[{index}]", notes) for index, one in enumerate(given)]


def icon_of(assets: list[Asset]) -> Asset | None:
    icons = [asset for asset in assets if asset.type == "icon"]
    return next((icon for icon in icons if icon.name == "main"), next(iter(icons), None))


def avatar_of(
    icon: Asset | None, ground: bytes | None, fetch: Fetch, notes: Notes
) -> Picture | None:
    """`ground` is the picture that the card was in, which stands for any icon that it lacks."""
    data = (_load(icon, fetch, notes) if icon and not ground else None) or ground
    found = pictures.avatar(data) if data else None
    if data and not found:
        _note_unreadable("main", notes)
    return found


def pictures_of(assets: list[Asset], fetch: Fetch, notes: Notes) -> list[Picture]:
    found: dict[str, Picture] = {}
    size = 0
    for asset in assets:
        name = short_name(asset.name) or short_name((asset.path or "").rpartition("/")[2])
        if name in found or not name:
            notes.left_out(
                "picture-name", _("Each picture needs a name of its own: %(names)s."), name
            )
        elif data := _load(asset, fetch, notes):
            limits.require_size(size := size + len(data), limits.FILE_BYTES)
            if picture := pictures.picture(name, data, is_sticker=asset.type == "emotion"):
                found[name] = picture
            else:
                _note_unreadable(name, notes)
    return list(found.values())


def _load(asset: Asset, fetch: Fetch, notes: Notes) -> bytes | None:
    if asset.uri.startswith("data:"):
        data = from_base64(asset.uri.partition(",")[2])
    else:
        data = None if asset.path is None else fetch(asset.path)
    if not data and asset.uri != DEFAULT:
        wording = _("These pictures are not in the file, and none is ever downloaded: %(names)s.")
        notes.left_out("missing-picture", wording, asset.name or asset.uri)
    return data


def _note_unreadable(name: str, notes: Notes) -> None:
    notes.left_out("asset", _("These are damaged, or are no pictures: %(names)s."), name)
