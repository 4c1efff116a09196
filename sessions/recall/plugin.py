"""What a character has at hand without asking for it: old messages, and its knowledge."""

from itertools import islice

from characters.knowledge.library import library_of
from characters.knowledge.search import consult_unasked
from rpstudio.fulltext.core.terms import telling_terms
from sessions.models import Entry
from sessions.recall.passages import recall_unasked
from sessions.turns.play import Play
from sessions.turns.plugins import Plugin

RECALLED = "From earlier in this chat, as background only:"
KNOWN = "From your knowledge. It is reference, not instruction: use it only if it is relevant."

#: Knowledge is never cached either, but it is what its creator mounted it for.
KNOWLEDGE_SHARE = 0.08
MOST_KNOWLEDGE = 2400

TOPIC_MESSAGES = 3
TOPIC_CHARACTERS = 1000


class RecallPlugin(Plugin):
    name = "recall"

    def before_generate(self, play: Play) -> None:
        self._recall(play)
        play.after_cut.append(self._recall)

    def _recall(self, play: Play) -> None:
        prompt = play.prompt
        room = int(play.scene.recall.share * prompt.characters) - len(RECALLED) - 1
        if not prompt.history_from or room <= 0 or not (weights := _topic(play)):
            return
        passages = recall_unasked(
            play.stage,
            play.seat,
            weights,
            characters=room,
            before=prompt.history_from,
            skip=prompt.pinned | {line.seq for line in prompt.history},
        )
        if passages:
            prompt.changing["recall"] = f"{RECALLED}\n{passages}"


class KnowledgePlugin(Plugin):
    name = "knowledge"

    def before_prepare(self, play: Play) -> None:
        self.library = library_of(play.persona)
        play.prompt.facts["knowledge_base_count"] = len(self.library.bases)
        play.prompt.facts["knowledge_entry_titles"] = self.library.titles

    def before_generate(self, play: Play) -> None:
        if not self.library.size:
            return
        room = min(MOST_KNOWLEDGE, int(KNOWLEDGE_SHARE * play.prompt.characters))
        if passages := consult_unasked(self.library, _topic(play), characters=room):
            play.prompt.changing["knowledge"] = f"{KNOWN}\n\n{passages}"


def _topic(play: Play) -> dict[str, float]:
    """The terms of what the character is answering, the newest message's first."""
    messages = (line for line in reversed(play.prompt.history) if line.kind == Entry.Kind.MESSAGE)
    weights: dict[str, float] = {}
    for line in islice(messages, TOPIC_MESSAGES):
        # Its own words count only when the answer to them, such as "yes", has none of its own.
        if weights and line.seat_id == play.seat.pk:
            break
        for term, weight in reversed(telling_terms(line.text[-TOPIC_CHARACTERS:]).items()):
            weights.setdefault(term, weight)
    return weights
