"""The tools that every site has. The model reads their docstrings."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Annotated
from uuid import UUID

from pydantic import Field

from characters.knowledge.search import consult
from sessions import dice
from sessions.attachments.models import Attachment
from sessions.attachments.projection import EXCERPT, page
from sessions.context.transcript import Viewpoint
from sessions.memory.remembering import recollect
from sessions.models import Entry
from sessions.recall import passages
from sessions.status.board import Board
from sessions.tools.tool import Caller, Tool, ToolFailed

Query = Annotated[str, Field(description="A few key words.", min_length=1, max_length=500)]

_TERM = re.compile(r"([+-]?)(?:(\d{0,3})d(\d{1,4})|(\d{1,6}))")
_MOST_DICE = 100
#: A little short of an excerpt, so that a result is not itself cut off.
_PAGE = EXCERPT - 200


def roll_dice(
    caller: Caller,
    notation: Annotated[str, Field(description="Such as d20 or 2d6+3.", max_length=60)] = "d20",
) -> str:
    """Roll real dice, for a fair random outcome."""
    wanted = "".join(notation.lower().split())
    terms = [_TERM.fullmatch(term) for term in re.split(r"(?<=.)(?=[+-])", wanted)]
    total, shown = 0, []
    for term in terms:
        if term is None or (term[3] and not (int(term[3]) and 0 < int(term[2] or 1) <= _MOST_DICE)):
            raise ToolFailed(f"Write dice like d20 or 2d6+3, with 1 to {_MOST_DICE} of a kind.")
        sign, count, sides, number = term.groups()
        rolls = (
            [dice.source.randint(1, int(sides)) for _ in range(int(count or 1))] if sides else []
        )
        total += (-1 if sign == "-" else 1) * (sum(rolls) if sides else int(number))
        shown.append(f"{sign}{rolls or number}")
    return f"{wanted}: {''.join(shown)} = {total}"


def recall(caller: Caller, query: Query) -> str:
    """Search this chat for what was said earlier, however long ago."""
    found = passages.recall(caller.stage, caller.seat, query, characters=_PAGE)
    return found or "Nothing like that was said. Other words may find it."


def recall_with_notes(caller: Caller, query: Query) -> str:
    """Read your notes on this chat and on anyone here whom you name, and search what was said."""
    stage, seat = caller.stage, caller.seat
    found = [recollect(Board(stage, seat), caller.person.user_id, query)]
    if stage.scene(seat).recall.enabled:
        found.append(passages.recall(stage, seat, query, characters=_PAGE - len(found[0])))
    return "\n\n".join(filter(None, found)) or "You remember nothing of that."


def search_knowledge(caller: Caller, query: Query) -> str:
    """Look something up in your knowledge bases."""
    assert caller.seat.persona
    found = consult(caller.seat.persona, query, characters=_PAGE)
    return found or "Nothing was found. Other words may find it."


def read(
    caller: Caller,
    reference: Annotated[str, Field(description="As given where the text breaks off.")],
    offset: Annotated[int, Field(ge=0)] = 0,
) -> str:
    """Read on in an attached file, or in a long result of a tool."""
    kind, _, key = reference.partition(":")
    text = None
    with suppress(ValueError, FileNotFoundError):
        text = _file(caller, UUID(key)) if kind == "file" else _result(caller, int(key))
    if text is None:
        raise ToolFailed(f"There is nothing to read under the reference {reference}.")
    return page(text, reference, offset, _PAGE) or "That is past the end."


def _file(caller: Caller, file_id: UUID) -> str | None:
    viewpoint = Viewpoint.of(caller.stage, caller.seat)
    for line in viewpoint.lines(viewpoint.entries.filter(attachments=file_id)):
        if any(each.id == file_id.hex and not each.is_image for each in line.attachments):
            return Attachment.objects.get(pk=file_id).read().decode()
    return None


def _result(caller: Caller, seq: int) -> str | None:
    own = caller.stage.session.entries.filter(seat=caller.seat, active=True)
    result = own.filter(kind=Entry.Kind.TOOL_RESULT, seq=seq).first()
    if result is None or result.data.get("fleeting"):
        return None
    # An assistant's steps are hidden from everyone but itself.
    errand = result.data.get("errand")
    is_own_step = errand and errand == caller.call.data.get("errand")
    return result.text if is_own_step or not result.hidden_from_model else None


DICE = Tool.of(roll_dice)
RECALL = Tool.of(recall, fleeting=True)
RECALL_WITH_NOTES = replace(Tool.of(recall_with_notes, fleeting=True), name=RECALL.name)
KNOWLEDGE = Tool.of(search_knowledge)
READ = Tool.of(read, fleeting=True)
