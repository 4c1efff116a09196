"""Shows a character its variables, and settles what the turn did to them."""

from datetime import timedelta

from characters.core import status
from characters.core.status import Value, Variable, Written, rounded
from chatsettings.core.failures import for_trace
from rpstudio.problems import Problem, gettext_noop
from sessions.memory.remembering import has_memories, refer_notes
from sessions.models import Entry
from sessions.status import queue
from sessions.status.board import Board
from sessions.status.models import Review
from sessions.status.screening import screened
from sessions.turns.play import Play
from sessions.turns.plugins import Plugin

#: In a room, whoever wrote one of this many newest messages has just spoken.
RECENT_MESSAGES = 10

_STALE = gettext_noop("“%(key)s” changed while this reply was being written, and stays as it is.")

_REFERRED = gettext_noop(
    "This chat's rules may hide things, so “%(key)s” is written in the background, from what "
    "everyone may read."
)


class StatusPlugin(Plugin):
    """Memory is kept in variables too. The scene's switches for the two decide which there are."""

    name = "variables"

    def before_prepare(self, play: Play) -> None:
        self.shown = board = Board(play.stage, play.seat, play.protocol.variables)
        play.prompt.facts["has_long_term_memory"] = has_memories(board, play.person)

    def before_generate(self, play: Play) -> None:
        board = self.shown
        if not board.variables:
            return
        self.facts = _facts(play)
        # Computed now for the prompt's sake, and again when settling, to be stored.
        ahead = {(c.variable, c.person): c.after for c in self._compute(board, play).changes}

        def value_of(variable: Variable, person: int | None) -> Value:
            return ahead.get((variable, person), board.value(variable, person))

        recent = _recent_speakers(play)
        in_order = dict.fromkeys([*recent, *board.people.values()])
        play.prompt.changing["status"] = status.status_text(
            board.variables,
            value_of,
            people={name: person for person in in_order if (name := board.name_of(person))},
            recent=recent,
            memory_budget=play.scene.memory.budget,
        )

    def before_settle(self, play: Play) -> None:
        if not self.shown.variables:
            return
        written = self.shown.interpret(play.reply.status, "model", play.person.user_id)
        messages = [entry for entry in play.entries if entry.kind == Entry.Kind.MESSAGE]
        self.written = screened(play.stage, play.seat, written, after=messages)

    def on_settle(self, play: Play) -> None:
        if not (self.shown.variables and play.entries):
            return
        person, seq = play.person.user_id, play.entries[0].seq
        changes, ignored = self.written
        board = Board(play.stage, play.seat, self.shown.variables)
        computed = [variable for variable in board.variables if variable.compute]
        board.lock([*((c.variable, c.person) for c in changes), *((v, person) for v in computed)])

        def leave_out(unwritten: list[status.Change], code: str, wording: str) -> None:
            for change in unwritten:
                changes.remove(change)
                ignored.append(Problem(code, wording, {"key": change.variable.key}, "warning"))

        leave_out(refer_notes(board, changes, person), "status.referred", _REFERRED)
        leave_out(list(filter(board.is_stale, changes)), "status.stale", _STALE)
        for change in changes:
            board.write(change, "model", seq)
        results = self._compute(board, play)
        for change in results.changes:
            board.write(change, "compute", seq)

        changes, ignored = changes + results.changes, ignored + results.ignored
        queue.shorten_if_needed(board, changes, person)
        if any(variable.writer == "judge" for variable in board.variables):
            queue.request(play.stage, play.seat, Review.Kind.JUDGE, person)
        play.trace["status"] = {
            "changes": [_for_trace(board, change) for change in changes],
            "ignored": list(map(for_trace, ignored)),
        }

    def _compute(self, board: Board, play: Play) -> Written:
        if not any(variable.compute for variable in board.variables):
            return Written([], [])
        private, person = not board.stage.session.is_room, play.person.user_id
        return status.compute(
            board.variables, board.value, self.facts, private=private, answering=person
        )


def _facts(play: Play) -> dict[str, float]:
    """Those that cost a query are looked up only for an expression that uses them."""
    stage, used = play.stage, status.names_used(play.protocol.variables)
    messages = stage.session.entries.messages()
    facts: dict[str, float] = {"hour": stage.now.astimezone(stage.host.user.zone).hour}
    if "messagecount" in used:
        facts["messagecount"] = messages.count()
    if "idleminutes" in used:
        own = messages.filter(seat=play.seat).order_by("-seq").values_list("created_at", flat=True)
        facts["idleminutes"] = max(
            0, (stage.now - (own.first() or stage.now)) // timedelta(minutes=1)
        )
    return facts


def _recent_speakers(play: Play) -> list[int]:
    """The person being answered comes first."""
    if not play.stage.session.is_room:
        return [play.person.user_id]
    newest = play.stage.session.entries.messages().order_by("-seq")[:RECENT_MESSAGES]
    return list(filter(None, [play.turn.asked_by_id, *newest.values_list("author", flat=True)]))


def _for_trace(board: Board, change: status.Change) -> dict[str, Value]:
    return {
        "key": change.variable.key,
        "person": board.name_of(change.person),
        "before": rounded(change.before),
        "after": rounded(change.after),
    }
