"""Taking entries back and bringing them back, with the state kept true to those that remain.

Each entry stores its effect and the state after it. So a rewind costs as much as it takes back,
however long the chat: it starts from the last survivor, and replays the few that follow.
"""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from chatsettings.core.state import Effect, State
from rpstudio.compiled import compiled
from sessions.ledger.reading import Reader, view
from sessions.ledger.signals import story_rewound
from sessions.ledger.writing import amend
from sessions.models import Entry
from sessions.stage import Stage

#: What a turn stores while it is still running, so that other messages can come between.
_STEPS = (Entry.Kind.THOUGHT, Entry.Kind.TOOL_CALL, Entry.Kind.TOOL_RESULT, Entry.Kind.NARRATIVE)
#: A person's messages that a rule deleted. Like edits by hand, they are no part of any reply.
_COMMANDS = Q(data__has_key="command")
#: Rows read at a time, where the first nearly always settles the question.
_LOOK_AHEAD = 10


def take_back(stage: Stage, which: Q, *, for_good: bool = False) -> None:
    """Unless it is for good, a variant can be brought back."""
    entries = stage.session.entries.filter(which, active=True).exclude(kind__in=Entry.LASTING_KINDS)
    if first := _first_of(entries):
        detached = {"slot": None} if for_good else {}
        entries.update(active=False, revision=stage.session.revision, **detached)
        _rewound(stage, first)


def take_back_after(stage: Stage, entry: Entry, *, commands_too: bool = False) -> None:
    """Everything that follows, and the earlier tool steps of the replies that follow."""
    later = stage.session.entries.filter(active=True, seq__gt=entry.seq).exclude(slot=None)
    steps = Q(kind__in=_STEPS, slot__in=later.exclude(slot=entry.slot or 0).values("slot"))
    take_back(stage, steps, for_good=True)
    following = Q(seq__gt=entry.seq)
    take_back(stage, following if commands_too else following & ~_COMMANDS, for_good=True)


def set_aside(stage: Stage, newest: Entry) -> None:
    """Take back the variant that the newest message belongs to, so that another can show."""
    variant = Q(slot=newest.slot, variant=newest.variant)
    take_back(stage, Q(seq__gt=newest.seq) & ~variant & ~_COMMANDS, for_good=True)
    take_back(stage, variant)


def bring_back(stage: Stage, slot: int, variant: int) -> None:
    entries = stage.session.entries.filter(slot=slot, variant=variant)
    if first := _first_of(entries):
        entries.update(active=True, revision=stage.session.revision)
        _rewound(stage, first)


def _first_of(entries: QuerySet[Entry]) -> int:
    """Asked for the lowest, a database would look for it from the start of the chat."""
    return min(entries.values_list("seq", flat=True), default=0)


def state_before(stage: Stage, seq: int) -> State:
    earlier = stage.session.entries.filter(active=True, seq__lt=seq).order_by("-seq")
    return State.from_json(earlier.values_list("state_after", flat=True).first() or {})


def replay_from(stage: Stage, seq: int) -> None:
    state = state_before(stage, seq)
    for entry in stage.session.entries.filter(active=True, seq__gte=seq).order_by("seq"):
        state = state.after(Effect.from_json(entry.effect))
        if state != State.from_json(entry.state_after):
            amend(stage, entry, state_after=state.as_json())
    stage.session.state = state.as_json()


def _rewound(stage: Stage, seq: int) -> None:
    replay_from(stage, seq)
    story_rewound.send(Entry, stage=stage, seq=seq)


def newest_said(stage: Stage) -> Entry | None:
    """The end of the story as members see it: the only place where variants can be paged."""
    return next(iter(_newest_said(stage.session.pk)), None)


@compiled
def _newest_said(session_id: UUID) -> QuerySet[Entry]:
    said = Entry.objects.shown().exclude(kind=Entry.Kind.NOTICE)
    return said.filter(session=session_id).order_by("-seq")[:1]


def end_of(stage: Stage, entry: Entry) -> Entry:
    """The message, or the last that came with it: stickers, pokes and bubbles that nobody sees."""
    reply = stage.session.entries.filter(slot=entry.slot, variant=entry.variant, active=True)
    later = reply.filter(seq__gt=entry.seq, reveal_at=None).order_by("seq")
    for following in later if entry.slot else ():
        if following.kind != Entry.Kind.ACTION and not _is_unseen(stage, following):
            break
        entry = following
    return entry


def is_newest(stage: Stage, entry: Entry) -> bool:
    """As members see it: they can neither point at a message that rules hide, nor delete it."""
    said = stage.session.entries.shown().exclude(kind=Entry.Kind.NOTICE)
    later = said.filter(seq__gt=end_of(stage, entry).seq).order_by("seq")
    return all(_is_unseen(stage, each) for each in later.iterator(_LOOK_AHEAD))


def _is_unseen(stage: Stage, entry: Entry) -> bool:
    readings = (view(stage, entry, Reader.person(member), 0) for member in stage.members)
    return entry.kind == Entry.Kind.MESSAGE and (
        entry.erased or not any(reading.safe_text or reading.stalls for reading in readings)
    )


def variants_of(stage: Stage, entry: Entry | None) -> list[int]:
    if entry is None or entry.slot is None:
        return []
    return sorted({variant for (variant,) in _variants(stage.session.pk, entry.slot)})


@compiled
def _variants(session_id: UUID, slot: int) -> QuerySet[Entry, tuple[Any]]:
    said = Entry.objects.filter(erased=False, kind__in=Entry.SHOWN_KINDS)
    return said.filter(session=session_id, slot=slot).values_list("variant")
