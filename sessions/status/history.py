"""Keeps every value true to the ledger as entries are taken back, reworded, copied and deleted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Least
from django.dispatch import receiver

from characters.core import status
from characters.core.scenes import Scene
from characters.core.status import MEMORY_KEYS, Stored, Variable
from characters.models import Persona
from sessions.ledger import signals
from sessions.models import Entry, Seat
from sessions.stage import Stage
from sessions.status import queue
from sessions.status.models import Cell, Change, Review


@receiver(signals.story_rewound)
def follow_rewind(*, stage: Stage, seq: int, **_: object) -> None:
    anchor = Entry.objects.filter(session=stage.session, seq=OuterRef("seq"), active=True)
    later = Change.objects.filter(seat__in=stage.seats, seq__gte=seq)
    flipped = list(later.annotate(stands=Exists(anchor)).exclude(active=F("stands")))
    _flip(stage, flipped, at_once=False)

    reviews = Review.objects.filter(seat__in=stage.seats)
    if reviews.update(read_to=Least("read_to", seq - 1), counted_to=Least("counted_to", seq - 1)):
        queue.interrupt(stage)
    # One review's changes share a span, and move its place in the ledger with them.
    spans = {(c.seat_id, c.writer, c.since, c.seq, c.active) for c in flipped}
    for seat_id, writer, since, end, active in spans:
        if seat_id is None or since is None:
            continue
        review = reviews.filter(seat=seat_id, kind=writer)
        if active:
            review.update(counted_to=end)
        else:
            review.update(counted_to=Least("counted_to", since))
            queue.read_again(stage, seat_id, writer, since, at_once=False)


@receiver(signals.message_reworded)
def forget_wording(*, stage: Stage, entry: Entry, **_: object) -> None:
    """Memory goes back to before the message and is written again. Other changes stand."""
    # A reply's changes hang on its first entry, and its variant's number comes before them all.
    seq = min(entry.seq, entry.variant or entry.seq)
    remembered = Q(writer="memory") | Q(cell__key__in=MEMORY_KEYS)
    later = Change.objects.filter(remembered, seat__in=stage.seats, seq__gte=seq)
    texts = [change for change in later if change.is_text]
    _flip(stage, [change for change in texts if change.active], at_once=True)
    _discard(stage, texts, at_once=True)
    undone = Review.objects.filter(seat__in={c.seat_id for c in texts}, kind=Review.Kind.MEMORY)
    undone.update(reread_to=F("wanted_to"))
    queue.interrupt(stage)


@receiver(signals.session_ending)
def forget_chat(*, stage: Stage, keep_memories: bool, **_: object) -> None:
    shared = Change.objects.filter(seat__in=stage.seats, cell__seat=None)
    if not keep_memories:
        _flip(stage, list(shared.filter(active=True)), at_once=True)
    shared.filter(active=False).delete()


@receiver(signals.seat_vacated)
def clear_seat(*, seat: Seat, **_: object) -> None:
    Cell.objects.filter(seat=seat).delete()
    queue.pass_over(Review.objects.filter(seat=seat))


@receiver(signals.room_opened)
def forget_confidences(*, stage: Stage, **_: object) -> None:
    """The chat's own texts were written with the host's private impression in view."""
    queue.interrupt(stage)
    for cell in Cell.objects.filter(seat__in=stage.seats).select_related("persona__preset"):
        if not _declared(cell.persona, cell.key).is_number:
            cell.delete()
            if cell.key == "memory" and cell.seat_id:
                queue.read_again(stage, cell.seat_id, Review.Kind.MEMORY, 0, at_once=True)


@receiver(signals.story_branched)
def copy_to_branch(*, seq: int, seats: Mapping[int, int], **_: object) -> None:
    """The chat's own values, as they were at that point. Shared ones are shared with it too."""
    for cell in Cell.objects.filter(seat__in=seats).select_related("persona__preset"):
        changes = list(cell.changes.filter(active=True, seq__lte=seq).order_by("pk"))
        stored = _replayed(_declared(cell.persona, cell.key), _base(cell), changes)
        cell.pk, cell.seat_id = None, seats[cell.seat_id]  # type: ignore[index]
        cell.value, cell.at = stored or (None, None)
        cell.save()
        for change in changes:
            change.pk, change.cell, change.seat_id = None, cell, cell.seat_id
        Change.objects.bulk_create(changes)
    for review in Review.objects.filter(seat__in=seats):
        cut = Change.objects.filter(seat=review.seat_id, writer=review.kind, active=True)
        starts = cut.filter(seq__gt=seq).exclude(since=None).values_list("since", flat=True)
        Review.objects.create(
            seat_id=seats[review.seat_id],
            kind=review.kind,
            read_to=min(review.read_to, seq, *(since or 0 for since in starts)),
            counted_to=min(review.counted_to, seq),
        )


def _flip(stage: Stage, changes: Collection[Change], *, at_once: bool) -> None:
    """Take back those that are active, and bring back those that are not."""
    by_cell = defaultdict(list)
    for change in changes:
        change.active = not change.active
        by_cell[change.cell_id].append(change)
    for cell in _locked(by_cell):
        # A correction by hand may have cleared the log before the lock was had.
        logged = set(cell.changes.filter(_from(by_cell[cell.pk])).values_list("pk", flat=True))
        own = [change for change in by_cell[cell.pk] if change.pk in logged]
        Change.objects.bulk_update(own, ["active"])
        variable = _declared(cell.persona, cell.key)
        if not any(change.is_text for change in own):
            cell.store(_replayed(variable, cell.stored, own))
            continue
        if variable.accumulates:
            # Later versions were written with one that has gone, or without one that is back.
            spared = Q(pk__in=[c.pk for c in own]) | Q(seat__in=stage.seats, active=False)
            _discard(stage, cell.changes.filter(_from(own)).exclude(spared), at_once=at_once)
        newest = cell.changes.filter(active=True).order_by("-pk").first()
        cell.store(Stored(newest.value, newest.at) if newest else _base(cell))


def _discard(stage: Stage, versions: Iterable[Change], *, at_once: bool) -> None:
    """Delete versions that may hold what is being withdrawn, and have their chats read again."""
    versions = list(versions)
    Change.objects.filter(pk__in=[version.pk for version in versions]).delete()
    first = {(v.seat_id, v.cell_id): v for v in sorted(versions, key=lambda v: -v.seq)}
    for version in first.values():
        kept = Change.objects.filter(seat=version.seat_id, cell=version.cell_id, active=True)
        since = version.since or kept.aggregate(last=Max("seq", default=0))["last"]
        if version.seat_id:
            queue.read_again(stage, version.seat_id, Review.Kind.MEMORY, since, at_once=at_once)


def _from(changes: Iterable[Change]) -> Q:
    return Q(pk__gte=min(change.pk for change in changes))


def _locked(ids: Iterable[int]) -> QuerySet[Cell]:
    cells = Cell.objects.filter(pk__in=ids).select_related("persona__preset")
    return cells.select_for_update(of=["self"]).order_by("pk")


def _declared(persona: Persona, key: str) -> Variable:
    """Whatever the scene has switched off, or the preset has dropped, since the change was made."""
    variables = status.variables_in_force(persona.preset.text.status, Scene())
    return next((variable for variable in variables if variable.key == key), Variable(key, 0))


def _base(cell: Cell) -> Stored | None:
    if cell.correction is None or cell.corrected_at is None:
        return None
    return Stored(cell.correction, cell.corrected_at)


def _replayed(
    variable: Variable, stored: Stored | None, changes: Iterable[Change]
) -> Stored | None:
    """With the active changes made, and the amounts of the others taken out."""
    number = variable if variable.is_number else Variable(variable.key, 0)
    for change in changes:
        if change.is_text:
            stored = Stored(change.value, change.at)
        elif change.active:
            stored = status.add_change(number, stored, change.value, change.at)
        elif stored:
            stored = status.take_back(number, stored, change.value, change.at)
    return stored
