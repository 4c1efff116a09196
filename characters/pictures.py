"""What may be stored as a picture, and how one is sent."""

from io import BytesIO
from mimetypes import guess_type
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.http import HttpResponse
from PIL import Image, ImageOps, ImageSequence

from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF")
MOST_MEGABYTES = 25
MOST_MEGAPIXELS = 64
#: A still picture is scaled down to fit a square of this side.
SIDE = 1024
#: A moving one is kept as it is, so it must be small already.
MOVING_MEGABYTES = 5


def clean_picture(file: "File[bytes]") -> "ContentFile[bytes]":
    """A WebP that holds the pixels alone: no place, camera or embedded card goes with it."""
    if file.size > MOST_MEGABYTES << 20:
        raise _too_large()
    try:
        with Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MOST_MEGAPIXELS * 1_000_000:
                raise _too_large()
            # A phone's JPEG can hold several frames, and does not move.
            if getattr(image, "is_animated", False) and image.format != "MPO":
                return _moving(file, image)
            image.thumbnail((SIDE, SIDE))
            upright, encoded = ImageOps.exif_transpose(image), BytesIO()
            upright.convert("RGBA").save(encoded, "WEBP", quality=88)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, ValueError, SyntaxError):
        wording = _("This file is not a whole PNG, JPEG, WebP, GIF or AVIF picture.")
        raise Refused(Problem("picture.unreadable", wording)) from None
    return ContentFile(encoded.getvalue(), f"{uuid4().hex}.webp")


def picture_response(name: str) -> HttpResponse:
    """Whole, since pictures are small and ASGI cannot stream from a file."""
    with default_storage.open(name) as file:
        kind = guess_type(name, strict=False)[0] or "application/octet-stream"
        return HttpResponse(file.read(), content_type=kind)


def _moving(file: "File[bytes]", image: Image.Image) -> "ContentFile[bytes]":
    if file.size > MOVING_MEGABYTES << 20 or max(image.size) > 2 * SIDE:
        wording = _("A moving picture can have %(megabytes)s MB, and %(side)s pixels on a side.")
        blanks = {"megabytes": MOVING_MEGABYTES, "side": 2 * SIDE}
        raise Refused(Problem("picture.too-large", wording, blanks))
    image.load()
    if image.getexif() or image.info.keys() & {"xmp", "comment", "chara", "ccv3"}:
        return _frames_alone(image)
    file.seek(0)
    return ContentFile(file.read(), f"{uuid4().hex}.{str(image.format).lower()}")


def _frames_alone(image: Image.Image) -> "ContentFile[bytes]":
    if image.width * image.height * getattr(image, "n_frames", 1) > MOST_MEGAPIXELS * 1_000_000:
        raise _too_large()
    first, *rest = frames = [frame.convert("RGBA") for frame in ImageSequence.Iterator(image)]
    timing = {"duration": [frame.info.get("duration", 100) for frame in frames], "loop": 0}
    first.save(encoded := BytesIO(), "WEBP", save_all=True, append_images=rest, **timing)
    return ContentFile(encoded.getvalue(), f"{uuid4().hex}.webp")


def _too_large() -> Refused:
    wording = _("A picture can have %(megabytes)s MB and %(megapixels)s megapixels at most.")
    blanks = {"megabytes": MOST_MEGABYTES, "megapixels": MOST_MEGAPIXELS}
    return Refused(Problem("picture.too-large", wording, blanks))
