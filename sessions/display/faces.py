from characters.models import Playable
from characters.templatetags.avatars import tint


def face_of(name: str, who: Playable | None = None) -> dict[str, object]:
    """What a page needs to draw a sender: a picture, or else an initial on a colour."""
    return {"sender": name, "avatar": who.avatar_url if who else "", "tint": tint(name)}
