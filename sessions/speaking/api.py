from uuid import UUID

from django.utils.translation import gettext as _
from ninja import Router, Schema, Status

from rpstudio.accounts.auth import UserRequest
from sessions.access import visit
from sessions.speaking import floor, silence

router = Router(tags=["speaking"])


class Explanation(Schema):
    persona: str
    code: str
    message: str
    #: What would change it. Empty when nothing needs to.
    remedy: str


class Silence(Schema):
    reasons: list[Explanation]
    text: str


@router.get("/sessions/{uuid:session_id}/silence")
def explain_silence(request: UserRequest, session_id: UUID) -> Silence:
    """Why each character is not speaking, and what would change that."""
    chat = visit(request.user, session_id)
    reasons = [
        Explanation(persona=str(seat), code=why.code, message=why.message(_), remedy=why.remedy(_))
        for seat, why in silence.explain_all(chat).items()
    ]
    text = "\n\n".join(f"{each.persona}\n{each.message} {each.remedy}".strip() for each in reasons)
    return Silence(reasons=reasons, text=text)


@router.post("/sessions/{uuid:session_id}/cast/{int:seat_id}/speak", response={204: None})
def call_on(request: UserRequest, session_id: UUID, seat_id: int) -> Status[None]:
    """Have this character speak next."""
    floor.call_on(visit(request.user, session_id), seat_id)
    return Status(204, None)


@router.post("/sessions/{uuid:session_id}/cast/{int:seat_id}/mute", response={204: None})
def mute(request: UserRequest, session_id: UUID, seat_id: int) -> Status[None]:
    """Silence this character for a while, and drop the reply that it is writing."""
    floor.mute(visit(request.user, session_id), seat_id)
    return Status(204, None)


@router.delete("/sessions/{uuid:session_id}/mutes/{int:mute_id}", response={204: None})
def unmute(request: UserRequest, session_id: UUID, mute_id: int) -> Status[None]:
    floor.unmute(visit(request.user, session_id), mute_id)
    return Status(204, None)
