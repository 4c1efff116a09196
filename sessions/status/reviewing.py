"""The model calls that follow a turn: judging it, remembering it, and shortening long texts.

Each step reads, asks the model with no lock held, and saves only if what it read still stands.
"""

import json
import logging
from datetime import timedelta
from uuid import UUID, uuid4

from django.db.models import F
from django.utils import timezone

from characters.core.status import Change, Stored, Variable, Writer, variables_in_force
from characters.core.status.reviews import review_lines, review_messages, shortening_messages
from rpstudio.llm.client import complete_now
from rpstudio.llm.core.calls import Finish, Purpose, Request, Sampling
from rpstudio.llm.core.errors import Cause, ModelError
from rpstudio.llm.core.routes import Route
from sessions.ledger.writing import storable
from sessions.models import Seat, Session
from sessions.stage import Stage
from sessions.status import queue
from sessions.status.board import Board
from sessions.status.excerpts import Excerpt, backlog_of, next_excerpt, readable
from sessions.status.models import Review
from sessions.status.screening import screened

logger = logging.getLogger(__name__)

LEASE = timedelta(minutes=10)
#: The waits before the second and third attempts. After those, the next reply brings another.
RETRIES = (timedelta(minutes=1), timedelta(minutes=10))
MOST_CHARACTERS = 24_000
_STEADY = Sampling(temperature=0.3)


def run(review_id: int) -> None:
    token, now = uuid4(), timezone.now()
    due = Review.objects.filter(pk=review_id, due_at__lte=now)
    if not due.update(token=token, due_at=now + LEASE, attempts=F("attempts") + 1):
        return
    held = Review.objects.filter(pk=review_id, token=token)
    try:
        while review := held.select_related("seat__session").first():
            Step(review, token).take()
    except ModelError as error:
        logger.warning("Review %s failed: %s", review_id, error.cause)
        if review := held.first():
            wait = RETRIES[review.attempts - 1 : review.attempts]
            retry_at = timezone.now() + wait[0] if wait else None
            held.update(token=None, due_at=retry_at, failure=error.cause)
            Stage(review.seat.session).announce()
    except Session.DoesNotExist:
        pass  # The chat was deleted meanwhile, and the review with it.


def memory_reach(stage: Stage, seat: Seat) -> int | None:
    """How many of the newest messages its first memory will come from. None if it skips none."""
    assert seat.persona
    memory, kind = stage.scene(seat).memory, Review.Kind.MEMORY
    reviews = (
        seat.persona.preset.text.kind != "plain" and memory.enabled and memory.update == "fork"
    )
    if not reviews or Review.objects.filter(seat=seat, kind=kind).exists():
        return None
    messages = readable(stage)
    reach = len(backlog_of(messages, kind, _step_size(stage.route(seat, stage.host.user))))
    return reach if reach < messages.count() else None


def _step_size(route: Route) -> int:
    return min(MOST_CHARACTERS, route.context_window // 2)


class Step:
    def __init__(self, review: Review, token: UUID) -> None:
        self.review = review
        self.stage = Stage(review.seat.session)
        self._held = Review.objects.filter(pk=review.pk, token=token)

    def take(self) -> None:
        seat = self.stage.seat_for(self.review.seat_id)
        # Attempts that never got to fail in good order are probably what kills their workers.
        if seat is None or self.review.attempts > len(RETRIES) + 1:
            self._held.update(token=None, due_at=None)
        elif self.review.kind == Review.Kind.SHORTEN:
            self._shorten(Board(self.stage, seat))
        else:
            self._read(Board(self.stage, seat, self._variables(seat)))

    def _variables(self, seat: Seat) -> list[Variable]:
        assert seat.persona
        review, scene, preset = self.review, self.stage.scene(seat), seat.persona.preset.text
        if preset.kind == "plain" or not (scene.memory.enabled or review.kind == Review.Kind.JUDGE):
            return []
        # However memory is usually written, this is how it is renewed after a withdrawal.
        forked = scene.model_copy(
            update={"memory": scene.memory.model_copy(update={"update": "fork"})}
        )
        is_renewal = review.kind == Review.Kind.MEMORY and scene.memory.update != "fork"
        return [
            variable
            for variable in variables_in_force(preset.status, forked)
            if variable.writer == review.kind
            and not (is_renewal and variable.is_number)
            and (self.stage.session.is_room or not variable.is_public_text)
        ]

    def _read(self, board: Board) -> None:
        route, kind = self._route(board.seat), self.review.kind
        excerpt = next_excerpt(board, self.review, _step_size(route)) if board.variables else None
        if excerpt is None:
            self._advance(self.review.wanted_to)
            return
        concerned = {*excerpt.authors, self._person}
        people = {name: person for name, person in board.people.items() if person in concerned}
        answer = {}
        if excerpt.said and excerpt.writable:
            messages = review_messages(
                kind,
                str(board.seat),
                board.variables,
                board.value,
                people=people,
                said=excerpt.said,
            )
            request = Request(
                Purpose(kind),
                messages,
                json=True,
                sampling=_STEADY,
                thinking=False,
                proactive=excerpt.is_far_back,
            )
            answer = json.loads(complete_now(route, request).text)
        self._save(board, excerpt, answer)

    def _save(self, shown: Board, excerpt: Excerpt, answer: dict[str, object]) -> None:
        review = self.review
        read_to = review.wanted_to if excerpt.is_last else excerpt.last_seq
        writer: Writer = "judge" if review.kind == Review.Kind.JUDGE else "memory"
        written = shown.interpret(review_lines(answer), writer, self._person)
        if writer == "judge":
            written = screened(self.stage, shown.seat, written)
        changes = [c for c in written.changes if (c.variable, c.person) in excerpt.writable]
        if not (changes or review.failure):
            self._advance(read_to)
            return
        stage = Stage.load(self.stage.session.pk)
        with stage.changing():
            board = Board(stage, shown.seat, shown.variables)
            changes = [c for c in changes if c.person is None or board.name_of(c.person)]
            if not self._held.exists():
                return
            board.lock((change.variable, change.person) for change in changes)
            if any(board.is_stale(each) or _was_corrected(shown, board, each) for each in changes):
                self._held.update(attempts=F("attempts") + 1)
                return
            for change in changes:
                board.write(change, writer, excerpt.last_seq, since=review.read_to)
            queue.shorten_if_needed(board, changes, self._person)
            self._advance(read_to)

    def _shorten(self, shown: Board) -> None:
        for variable, person in shown.places():
            if variable.over_budget(shown.value(variable, person)):
                self._shorten_text(shown, variable, person)
        self._advance(self.review.wanted_to)

    def _shorten_text(self, shown: Board, variable: Variable, person: int | None) -> None:
        """The version is shortened where it stands, so that it still falls with its entry."""
        text = str(shown.value(variable, person))
        messages = shortening_messages(variable, text)
        request = Request(Purpose.MEMORY, messages, sampling=_STEADY, thinking=False)
        answer = complete_now(self._route(shown.seat), request)
        shorter = storable(answer.text).strip()
        if not 0 < len(shorter) < len(text) or answer.finish != Finish.STOP:
            raise ModelError(Cause.GARBLED if shorter else Cause.EMPTY)
        stage = Stage.load(self.stage.session.pk)
        with stage.changing():
            board = Board(stage, shown.seat, [variable])
            if not self._held.exists():
                return
            board.lock([(variable, person)])
            cell = board.cell(variable, person)
            if cell and cell.stored and cell.value == text:
                cell.changes.filter(active=True, at=cell.stored.at).update(value=shorter)
                cell.store(Stored(shorter, cell.stored.at))

    def _advance(self, seq: int) -> None:
        """The review is over unless a reply has asked for more meanwhile."""
        progress = {"read_to": seq, "counted_to": max(seq, self.review.counted_to), "failure": ""}
        if not self._held.filter(wanted_to__lte=seq).update(token=None, due_at=None, **progress):
            self._held.update(due_at=timezone.now() + LEASE, attempts=1, **progress)

    @property
    def _person(self) -> int:
        return (self.stage.member_for(self.review.person_id) or self.stage.host).user_id

    def _route(self, seat: Seat) -> Route:
        stage = self.stage
        member = stage.member_for(self.review.person_id) or stage.host
        judge = stage.scene(seat).judge_model if self.review.kind == Review.Kind.JUDGE else ""
        return stage.route(seat, member.user, judge)


def _was_corrected(before: Board, now: Board, change: Change) -> bool:
    cells = (board.cell(change.variable, change.person) for board in (before, now))
    return len({cell and cell.corrected_at for cell in cells}) > 1
