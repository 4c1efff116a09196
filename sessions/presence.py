from datetime import timedelta

from sessions.access import Visit
from sessions.speaking import waking

#: The speaking rules count in days, so this is exact enough, and spares most writes.
_PRECISION = timedelta(minutes=30)


def note_watching(chat: Visit) -> None:
    """A member has the chat in view: it is read, and its characters have somebody to speak to."""
    chat.mark_read()
    if chat.now - chat.session.last_opened_at > _PRECISION:
        with chat.changing(quietly=True):
            chat.session.last_opened_at = chat.now
            waking.reschedule(chat)
