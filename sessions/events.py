"""The channel-layer groups that a session's news goes to."""

from uuid import UUID

from rpstudio.realtime import publish

DISPATCHERS = "dispatchers"


def group_of(session_id: UUID) -> str:
    return f"session.{session_id.hex}"


def announce(session_id: UUID, revision: int | None = None) -> None:
    """Tell the open pages to catch up, unless they have. They check their access as they do."""
    publish(group_of(session_id), {"type": "changed", "revision": revision})


def wake_dispatchers() -> None:
    publish(DISPATCHERS, {"type": "wake"})


def interrupt(turn_id: int) -> None:
    publish(DISPATCHERS, {"type": "interrupt", "turn": turn_id})
