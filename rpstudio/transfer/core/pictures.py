"""Checks that pictures are pictures, and takes out of an avatar the card that it carried."""

from io import BytesIO

from PIL import Image, ImageOps

from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _
from rpstudio.transfer.core import limits, png
from rpstudio.transfer.core.contents import Picture

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF")
#: A heavier avatar is scaled to fit in a square of this many pixels.
AVATAR_BYTES, AVATAR_SIDE = 3 * limits.MEGABYTE, 1536
#: What Pillow raises for a file that it cannot read.
UNREADABLE = (OSError, SyntaxError, ValueError, IndexError)


def picture(name: str, data: bytes, *, is_sticker: bool = False) -> Picture | None:
    """None if it is no picture that a browser shows."""
    try:
        if data.startswith(png.SIGNATURE):
            data = png.with_texts(data, {})
        image = Image.open(BytesIO(data), formats=FORMATS)
        image.verify()
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except (Refused, *UNREADABLE):
        return None
    if image.width * image.height > limits.PIXELS:
        raise _too_many_pixels()
    extension = {"JPEG": "jpg", "MPO": "jpg"}.get(str(image.format), str(image.format).lower())
    return Picture(name, data, extension, is_sticker)


def avatar(data: bytes) -> Picture | None:
    found = picture("main", data)
    if not found or (found.extension != "jpg" and len(found.data) <= AVATAR_BYTES):
        return found
    try:
        return Picture("main", _encoded(found.data, "WEBP", quality=88, method=1), "webp")
    except UNREADABLE:
        return None


def as_png(found: Picture | None) -> bytes:
    """For a card to live in. A persona with no avatar gets a plain ground."""
    if found:
        return found.data if found.extension == "png" else _encoded(found.data, "PNG")
    Image.new("RGB", (400, 600), "#a93f1c").save(plain := BytesIO(), "PNG")
    return plain.getvalue()


def _encoded(data: bytes, kind: str, **options: int) -> bytes:
    image = Image.open(BytesIO(data), formats=FORMATS)
    image.thumbnail((AVATAR_SIDE, AVATAR_SIDE))
    upright = ImageOps.exif_transpose(image)
    upright.convert("RGBA" if image.has_transparency_data else "RGB").save(
        encoded := BytesIO(), kind, **options
    )
    return encoded.getvalue()


def _too_many_pixels() -> Refused:
    wording = _("A picture has more than %(limit)s million pixels. Scale it down.")
    return Refused(Problem("picture.too-large", wording, {"limit": limits.PIXELS // 10**6}))
