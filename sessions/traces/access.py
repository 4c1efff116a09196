from characters.knowledge.library import library_of
from sessions.access import Visit
from sessions.stage import Stage


def is_traced(stage: Stage) -> bool:
    """A prompt quotes knowledge too, so the host must be allowed to read that as well."""
    personas = (seat.persona for seat in stage.seats if seat.persona)
    bases = (base for persona in personas for base in library_of(persona).bases)
    return stage.shows_traces and all(base.is_reusable_by(stage.session.host_id) for base in bases)


def may_read_traces(chat: Visit) -> bool:
    return chat.is_host and is_traced(chat)
