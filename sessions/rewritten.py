"""History from a program whose scripts rewrite messages for good is not rewritten again."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from sessions.models import Entry
from sessions.stage import Stage

#: The key of `Entry.data` that marks such a message.
REWRITTEN = "rewritten"


def rewriters_of(stage: Stage, entry: Entry) -> Callable[[UUID], bool] | None:
    return partial(_may_be_skipped, stage) if REWRITTEN in entry.data else None


def _may_be_skipped(stage: Stage, setting_id: UUID) -> bool:
    """A file can say anything, so it gets past no rule that may keep a secret from the host.

    Even an open setting's rule may hide what a closed one puts in.
    """
    host = stage.session.host_id
    return stage.owns_setting(host, setting_id) or stage.may_read_settings(host)
