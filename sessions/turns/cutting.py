from bisect import bisect_left
from dataclasses import replace

from chatsettings.core.messages import draft
from sessions.ledger.writing import as_message
from sessions.turns.delivery import bubble
from sessions.turns.play import Play


def part_shown(play: Play, written: str) -> str:
    """Of a bubble that was stopped, only as much as its drafts have shown.

    The rest may be the first half of something that a rule would have hidden once it was whole.
    """
    stage, entry = play.stage, bubble(play, written)
    entry.random = play.prompt.first_random
    message, state = as_message(stage, entry), stage.state.after(play.prompt.effect)
    # A reply that is being continued stands in front of what was written.
    earlier = len(message.text) - len(written)

    def shown_to(name: str) -> int:
        def drafted(length: int) -> str:
            start = replace(message, text=message.text[: earlier + length])
            return draft(stage.book, state, start, name)

        whole = drafted(len(written))
        return bisect_left(range(len(written)), True, key=lambda n: drafted(n) == whole)

    readers = stage.members if stage.book.reads_reader else [stage.host]
    return written[: min(shown_to(member.name) for member in readers)].rstrip()
