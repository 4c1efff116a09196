from uuid import UUID

from ninja import File, Router, Schema, UploadedFile

from rpstudio.accounts.auth import UserRequest
from sessions.access import visit
from sessions.attachments.models import Attachment
from sessions.attachments.uploading import upload

router = Router(tags=["Chats"])


class Uploaded(Schema):
    id: UUID
    name: str
    is_image: bool


@router.post("/sessions/{uuid:session_id}/attachments", response=Uploaded)
def attach(request: UserRequest, session_id: UUID, file: File[UploadedFile]) -> Attachment:
    """Upload a picture or a text file, then send its id in a message's `attachment_ids`."""
    visit(request.user, session_id).require_voice()
    return upload(request.user, file)
