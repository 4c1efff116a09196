"""Times the language on a large setting: `python -m tests.benchmarks.chat_settings`."""

import json
from datetime import UTC, datetime
from random import Random
from statistics import median
from threading import Thread
from time import perf_counter, sleep, thread_time

from chatsettings.core.documents import parse_setting, read_document
from chatsettings.core.injections import inject
from chatsettings.core.linter import lint
from chatsettings.core.messages import Message, draft, write
from chatsettings.core.prompts import PromptVariables
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.stage import Said
from chatsettings.core.state import State

NOW = datetime(2027, 3, 1, 18, 30, tzinfo=UTC)
WORDS = "the tide came in over 灯台 and she said nothing for a while 我们 明天 再来 吧".split()  # noqa: SIM905
RULES = [
    (r"\[trust{n}([+-]\d+)\]", "{{set trust=trust+Match1}}"),
    (r"<aside{n}>([\s\S]*?)</aside{n}>", "{{if ReaderName == SenderName}}$1{{end}}"),
    (r"\bharbour{n}\b", "**$0**"),
    (r"(?<!\*)（{n}.*?）", "*$0*"),
    (r"[#＃](\d+)/{n}", "no. $1"),
]


def large_setting(rules=50, injections=1_000):
    return {
        "version": 1,
        "name": "A large world",
        "stateFieldDefinitions": [
            {"id": "trust", "displayName": "Trust", "type": "number", "defaultValue": 0}
        ],
        "regexEntries": [
            {
                "title": f"Rule {n}",
                "search": RULES[n % 5][0].replace("{n}", str(n)),
                "replace": RULES[n % 5][1],
            }
            for n in range(rules)
        ],
        "promptInjectionEntries": [
            {
                "title": f"Place {n}",
                "conditionType": "plainText",
                "condition": f"isle{n}x | 第{n}岛 | (reef{n}x & !storm)",
                "template": f"{{{{User}}}} has heard of island {n}. " + "It is far away. " * 12,
            }
            for n in range(injections)
        ],
    }


def prose(dice, length):
    marks = "[trust0+2] <aside1>hm</aside1> harbour2 （3 smiles） #7/4 "
    places = f"isle{dice.randrange(1_000)}x 第{dice.randrange(1_000)}岛 "
    return (marks + places + " ".join(dice.choices(WORDS, k=length)))[:length]


def report(name, work, rounds=100):
    work()
    times = []
    for _ in range(rounds):
        began = thread_time()
        work()
        times.append((thread_time() - began) * 1000)
    print(f"{name}: median {median(times):.2f} ms of CPU, worst {max(times):.2f} ms")


def said(book, text):
    message = Message("character", "Mira", text, NOW)
    return write(book, State(), message, writer="Ming", people=["Ming"], characters=["Mira"])


def pause_beside_a_slow_rule():
    slow = {"title": "Slow", "search": r"(.*?)\|" * 14 + "$", "replace": ""}
    book = Rulebook([parse_setting({"version": 1, "name": "Slow", "regexEntries": [slow]})])
    worker = Thread(target=said, args=(book, "field|" * 50 + "!"))
    began = last = perf_counter()
    worker.start()
    longest = 0
    while worker.is_alive():
        sleep(0.001)
        longest, last = max(longest, perf_counter() - last), perf_counter()
    print(
        f"a runaway rule: stopped after {(last - began) * 1000:.0f} ms; "
        f"another thread waited {longest * 1000:.1f} ms at most"
    )


def main():
    dice = Random(1)
    source = json.dumps(large_setting(), ensure_ascii=False)
    book = Rulebook([parse_setting(read_document(source))])
    history = [Said(("user", "character")[n % 2], prose(dice, 2_000)) for n in range(200)]
    variables = PromptVariables("Ming", "Mira", NOW)
    text = prose(dice, 2_000)

    def choose():
        options = {"reader": "Mira", "random": 0.5, "context_tokens": 32_000}
        return inject(book, State(), history, variables, **options)

    assert said(book, text).state.values == {"trust": 2}
    print(f"50 rules and 1,000 injections, of which {len(choose().injections)} are chosen")
    report("write a 2,000-character message and choose", lambda: (said(book, text), choose()))
    unfinished = Message("character", "Mira", text, NOW)
    report("one draft of it", lambda: draft(book, State(), unfinished, "Ming"))
    report("read, check and lint it", lambda: lint(parse_setting(read_document(source))), 10)
    pause_beside_a_slow_rule()


if __name__ == "__main__":
    main()
