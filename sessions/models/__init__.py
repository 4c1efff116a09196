from sessions.models.entries import Entry
from sessions.models.mutes import Mute
from sessions.models.sessions import Member, PersonalMount, Seat, Session
from sessions.models.turns import Trace, Turn

__all__ = ["Entry", "Member", "Mute", "PersonalMount", "Seat", "Session", "Trace", "Turn"]
