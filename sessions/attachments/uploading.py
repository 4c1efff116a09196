"""Takes a file in. What is stored is ours: a JPEG without its metadata, or UTF-8 text."""

from io import BytesIO

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from PIL import Image, ImageOps, UnidentifiedImageError

from rpstudio.accounts.models import User
from rpstudio.accounts.rates import throttle
from rpstudio.accounts.storage import MB, charge_storage
from rpstudio.decoding import decoded
from rpstudio.problems import Problem, Refused
from rpstudio.problems import gettext_noop as _
from sessions.attachments.models import Attachment
from sessions.ledger.writing import storable

PICTURE_MB, TEXT_MB, MEGAPIXELS = 20, 2, 64
#: Providers scale larger pictures down to about this anyway.
LONGEST_SIDE = 1568

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP")


def upload(user: User, file: UploadedFile) -> Attachment:
    throttle(user, "upload")
    name = " ".join(storable(file.name or "").split())[-200:]
    _require_within(name, file.size or 0, PICTURE_MB)
    content = file.read()
    picture = _as_picture(name, content)
    stored = picture or _as_text(name, content)
    with transaction.atomic():
        attachment = Attachment.objects.create(owner=user, name=name, is_image=bool(picture))
        charge_storage(user, attachment, len(stored))
        attachment.file.save(name, ContentFile(stored))
    return attachment


def _as_picture(name: str, content: bytes) -> bytes | None:
    too_large = _("“%(name)s” has more than %(limit)s million pixels.")
    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise _refusal("too-large", too_large, name, limit=MEGAPIXELS) from None
    except (OSError, ValueError, SyntaxError):
        raise _refusal("damaged", _("“%(name)s” is a damaged picture."), name) from None
    on_white, stored = Image.new("RGB", upright.size, "white"), BytesIO()
    on_white.paste(upright, mask=upright)
    on_white.save(stored, "JPEG", quality=88)
    return stored.getvalue()


def _as_text(name: str, content: bytes) -> bytes:
    _require_within(name, len(content), TEXT_MB)
    found = None if content.startswith(b"%PDF") else decoded(content)
    if found is None:
        wording = _("“%(name)s” is neither a picture (JPEG, PNG, WebP, GIF) nor a text file.")
        raise _refusal("unreadable", wording, name)
    if not found.text.strip():
        raise _refusal("empty", _("“%(name)s” is empty."), name)
    return storable(found.text).encode()


def _require_within(name: str, size: int, megabytes: int) -> None:
    if size > megabytes * MB:
        wording = _(
            "“%(name)s” is too large. Pictures can be %(pictures)s MB, and text %(text)s MB."
        )
        raise _refusal("too-large", wording, name, pictures=PICTURE_MB, text=TEXT_MB)


def _refusal(code: str, wording: str, name: str, **blanks: object) -> Refused:
    return Refused(Problem(f"attachment.{code}", wording, {"name": name, **blanks}, path="file"))
