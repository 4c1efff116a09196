"""Measures search and recall: `python -m tests.benchmarks.recall [locomo10.json]`.

Alone, it times made-up chats of three lengths. Given the LoCoMo conversations (Maharana et al.,
2024), it reports how much of each question's evidence the first 5,200 characters of results hold.
"""

import json
import os
import re
import sys
from itertools import accumulate, islice, takewhile
from pathlib import Path
from random import Random
from statistics import fmean, median
from time import perf_counter, thread_time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402

from rpstudio.accounts.models import User  # noqa: E402
from rpstudio.fulltext.core.terms import telling_terms  # noqa: E402
from sessions.ledger.reading import Reader  # noqa: E402
from sessions.recall.passages import recall_unasked  # noqa: E402
from sessions.recall.search import search  # noqa: E402
from sessions.stage import Stage  # noqa: E402
from sessions.starting import start_session  # noqa: E402
from tests.chatting import make_persona  # noqa: E402
from tests.sessions.recall.pasts import give_past  # noqa: E402

CHARACTERS = 5200


def chat_of(texts, senders=None):
    user, _ = User.objects.get_or_create(username="bench", is_staff=True)
    session = start_session(user, make_persona(user), None).session
    entries = give_past(session.pk, texts, senders)
    return Stage.load(session.pk), entries


def writer(chinese):
    """Messages of about 300 letters or 100 characters, whose words follow Zipf's law."""
    dice = Random(1)
    letters = [chr(0x4E00 + n) for n in range(2500)] if chinese else "abcdefghijklmnoprstuvw"
    words = ["".join(dice.choices(letters, k=2 if chinese else 5)) for _ in range(20_000)]
    odds = list(accumulate(1 / (rank + 30) for rank in range(len(words))))
    return lambda: ("" if chinese else " ").join(dice.choices(words, cum_weights=odds, k=50))


def milliseconds(work, inputs):
    # PostgreSQL works in another process, whose time only the wall clock sees.
    clock, times = thread_time if connection.vendor == "sqlite" else perf_counter, []
    for each in inputs:
        started = clock()
        work(each)
        times.append(1000 * (clock() - started))
    return f"{median(times):9.1f}"


def time_chat(size, chinese):
    write = writer(chinese)
    stage, _ = chat_of([write() for _ in range(size)])
    reader, messages = Reader.person(stage.host), [write() for _ in range(20)]

    def find(query):
        return list(islice(search(stage, reader, query[:12]), 50))

    def turn(text):
        recall_unasked(stage, stage.seats[0], telling_terms(text), characters=1500, before=size)

    times = (
        milliseconds(find, ["index"]),
        milliseconds(find, messages),
        milliseconds(turn, messages),
    )
    print(f"{'Chinese' if chinese else 'English'} {size:8}", *times)


def evidence_found(sample):
    talk = sample["conversation"]
    days = sorted(
        (key for key in talk if re.fullmatch(r"session_\d+", key)), key=lambda k: int(k[8:])
    )
    turns = [turn for day in days for turn in talk[day]]
    stage, entries = chat_of([turn["text"] for turn in turns], [turn["speaker"] for turn in turns])
    ids = {entry.seq: turn["dia_id"] for entry, turn in zip(entries, turns, strict=True)}
    for question in sample["qa"]:
        if evidence := set(question.get("evidence", ())) & set(ids.values()):
            found = list(
                islice(search(stage, Reader.person(stage.host), question["question"]), 200)
            )
            fitting = takewhile(CHARACTERS.__ge__, accumulate(len(each.text) for each in found))
            shown = {ids[each.entry.seq] for each, _ in zip(found, fitting, strict=False)}
            yield len(evidence & shown) / len(evidence)


def main():
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        if sys.argv[1:]:
            samples = json.loads(Path(sys.argv[1]).read_text())
            shares = [share for sample in samples for share in evidence_found(sample)]
            print(f"{fmean(shares):.1%} of the evidence, over {len(shares)} questions")
            return
        print(f"{connection.vendor}, in ms\n        messages  indexing    search    a turn")
        for size, chinese in [(1000, False), (10_000, False), (50_000, False), (10_000, True)]:
            time_chat(size, chinese)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
