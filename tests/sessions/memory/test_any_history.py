"""Whatever is done to two chats, what is kept is what their surviving messages say."""

import re
from itertools import count, product
from random import Random
from string import ascii_uppercase

import pytest

from sessions.models import Entry
from tests.sessions.memory.test_memory import faithful, later
from tests.sessions.status.characters import make_wren, saying, status


def words_in(texts):
    return set(re.findall(r"\b[A-Z]{3}\b", " ".join(texts)))


@pytest.mark.parametrize("seed", [0, 4])
def test_status_and_memory_match_what_survives(talk, model, ming, seed):
    dice, fresh = Random(seed), map("".join, product(ascii_uppercase, repeat=3))
    ming.is_staff = True  # No limit on the rate of messages.
    ming.save()
    model.always(faithful, purpose="memory")
    model.always(lambda _: saying("here: +1", "shared: +1", text=next(fresh)), purpose="reply")
    wren = make_wren(ming, "key: here, max: 99", "key: shared, scope: person, max: 99")
    chats, minutes = [talk(wren), talk(wren)], count(1)

    for step in range(1, 19):
        chat = dice.choice(chats)
        messages = chat.messages
        move = dice.choice(["say"] * 3 + ["regenerate", "variant", "rewind", "edit", "delete"])
        if move == "say" or not messages or messages[-1]["source"] == "user":
            chat.say(next(fresh))
        elif move in ("regenerate", "variant"):
            chat.regenerate()
            if move == "variant":
                chat.do("put", "/variant", {"index": 0})
        else:
            path = f"/messages/{dice.choice(messages)['id']}"
            calls = {
                "rewind": ("post", f"{path}/rewind"),
                "edit": ("patch", path, {"text": next(fresh)}),
                "delete": ("delete", path),
            }
            chat.do(*calls[move])
        if step % 3:
            continue

        later(chat, minutes=next(minutes))
        replies = Entry.objects.filter(active=True, kind="message", source="character")
        told = words_in(m["text"] for each in chats for m in each.messages if m["source"] == "user")
        for each in chats:
            kept = status(each)
            assert (kept["here"], kept["shared"]) == (
                replies.filter(session=each.id).count(),
                replies.count(),
            )
            assert words_in([kept["memory"]]) == words_in(each.texts), (step, move)
            assert words_in([kept["impression"]]) == told, (step, move)
