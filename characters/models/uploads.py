"""Pictures, and the copies of them that drafts and old revisions point to."""

from pathlib import PurePath
from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import models
from django.db.models.fields.files import FieldFile

from rpstudio.accounts.models import User
from rpstudio.accounts.storage import charge_storage
from rpstudio.studio.models import Content


def picture_path(row: models.Model, filename: str) -> str:
    """A new name for every upload, so that a browser may keep a picture for good."""
    return f"pictures/{uuid4().hex}{PurePath(filename).suffix.lower()}"


def upload_path(name: str) -> str:
    return f"studio/{PurePath(name).name}"


class Upload(models.Model):
    """A picture that nothing shows: not yet, or no longer. It is kept for a while."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    image = models.ImageField(upload_to="studio", db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.image.name)


def pictures_in(content: Content) -> set[str]:
    named = [content.get("picture"), *(each["image"] for each in content.get("pictures", ()))]
    return set(filter(None, named))


def stored_as(name: str) -> str | None:
    """Where the picture that some content names is now, if it is still kept."""
    return next(filter(default_storage.exists, (name, upload_path(name))), None) if name else None


def set_aside(file: FieldFile, owner: User | None) -> None:
    """Keep a picture that is about to go, so that restoring a revision can bring it back."""
    if owner and file and stored_as(str(file.name)) == file.name:
        with file.open("rb"):
            Upload(owner=owner).image.save(PurePath(str(file.name)).name, file)


def show_picture(row: models.Model, field: str, name: str, owner: User | None) -> None:
    """Give the row its own copy of the named picture. If that is gone, the row keeps its own."""
    file, source = getattr(row, field), stored_as(name)
    if name == (file.name or "") or (name and not source):
        return
    set_aside(file, owner)
    if source:
        with default_storage.open(source) as picture:
            file.save(source, picture)
    else:
        setattr(row, field, "")
        row.save(update_fields=[field])
    if owner:
        charge_storage(owner, row, default_storage.size(source) if source else 0)
