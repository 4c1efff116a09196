"""How much of each prompt repeats the start of the one before, in a long chat.

    python -m tests.benchmarks.prefix_reuse [CASE ...]

Each case starts with its context nearly full, and plays 130 turns of 300-character messages with
default settings and an injection that changes on every turn. Cuts and new summaries are counted.

The rest of each prompt is shared out by cause: `cuts` where old text left or was summarised, the
`new` messages, what `recall` brought back, and the `closing` injection, status and instructions.
"""

import os
import re
import sys
from collections import defaultdict
from contextlib import contextmanager
from itertools import pairwise
from random import Random
from statistics import median_low

from tests.llm.fake import FakeModel, Reply, _shared_prefix

TURNS, LENGTH = 130, 300
CHARACTER = "---\nname: Isolde\n---\n"
PERSONA = "You keep the lighthouse on a northern island, and miss nothing. " * 30
WIND = "The wind is at"
RECALLED = re.compile(r"^(?:From earlier in this chat|\[\d{4}-\d\d-\d\d\] ).*\n", re.MULTILINE)
CAUSES = ("cuts", "new", "recall", "closing")

#: A name, the preset's frontmatter, the engine, the language, and the messages it starts with.
CASES = [
    ("plain", "", "standard", "English", 400),
    ("character", CHARACTER, "standard", "English", 1450),
    ("plain-zh", "", "standard", "Chinese", 135),
    ("character-zh", CHARACTER, "standard", "Chinese", 510),
    ("v3", CHARACTER, "v3", "English", 400),
    ("narrative", CHARACTER, "narrative", "English", 0),
]
#: The scripted server counts four characters to a token. Chinese is given a likelier count.
TOKENS_PER_CHARACTER = {"English": 0.25, "Chinese": 0.7}


class Writer:
    """Made-up words, with the few common and the many rare ones of a real language."""

    def __init__(self, language):
        self.dice = dice = Random(1)
        self.joint = " " if language == "English" else ""
        if language == "English":
            sounds = [start + end for start in "bdfghklmnprstvw" for end in "aeiou"]
        else:
            sounds = [chr(code) for code in dice.sample(range(0x4E00, 0x9FA5), 2500)]
        lengths = (2, 3, 3) if language == "English" else (1, 2, 2)
        self.words = ["".join(dice.choices(sounds, k=dice.choice(lengths))) for _ in range(6000)]
        self.weights = [1 / rank for rank in range(1, len(self.words) + 1)]

    def text(self, length=LENGTH):
        return self.joint.join(self.dice.choices(self.words, self.weights, k=length))[:length]


def play(site, model, user, frontmatter, engine, language, messages):
    from tests.chatting import Chat, fill_history, make_persona, make_setting

    writer, rate = Writer(language), TOKENS_PER_CHARACTER[language]

    def answering(length):
        return lambda asked: Reply(
            [writer.text(length)], prompt_tokens=int(4 * asked.prompt_tokens * rate)
        )

    model.always(answering(LENGTH), purpose="reply")
    model.always(answering(int(600 / rate)), purpose="summary")
    model.always(lambda request: {"messages": [writer.text()]}, purpose="replyer")
    model.always(
        lambda request: {"script": writer.text(), "next": {"kind": "reply"}}, purpose="narrator"
    )
    weather = make_setting(user, injections=[{"template": WIND + " {{Random}} of a gale."}])
    persona = make_persona(user, frontmatter + PERSONA, settings=[weather])
    scene = {"context": {"engine": engine}, "toolcall": {"engine": engine}}
    # An afterthought would come late, and be counted among the next case's requests.
    chat = Chat.start(site, user, persona, scene | {"privateAfterthought": False})
    if messages:
        fill_history(chat.id, [writer.text() for _ in range(messages)])
    # Two turns to calibrate the estimate, or as many as it takes to fill most of a script.
    for _ in range(2 if messages else 170):
        chat.say(writer.text())
    model.requests.clear()
    for _ in range(TURNS + 1):
        chat.say(writer.text())
    return [each for each in model.requests if each.purpose in ("reply", "narrator", "replyer")]


def report(name, requests):
    """The narrator and the replyer are one model here, and so share a cache."""
    prompts = [(r.purpose, str(r.body.get("tools", "")) + r.text) for r in requests]
    rows = defaultdict(list)
    for (_, before), (purpose, prompt) in pairwise(prompts):
        fresh = prompt[_shared_prefix(before, prompt) :]
        # Where the injection stood last time, nothing differs until its number.
        closing = fresh[max(fresh.find(WIND), 0) :] if WIND in prompt else ""
        recall = sum(map(len, RECALLED.findall(closing)))
        rows[purpose].append(
            (len(prompt), len(fresh) - len(closing), recall, len(closing) - recall)
        )
    every = []
    for purpose, found in rows.items():
        usual = median_low(rest for _, rest, *_ in found)
        split = [(size, max(rest - usual, 0), min(rest, usual), *end) for size, rest, *end in found]
        print_row(name, purpose, split)
        every += split
    if len(rows) > 1:
        print_row(name, "both", every)


def print_row(name, purpose, rows):
    sizes, *lost = zip(*rows, strict=True)
    shares = [sum(each) / sum(sizes) for each in lost]
    columns = " ".join(f"{share:7.1%}" for share in (1 - sum(shares), *shares))
    print(f"{name:13} {purpose:9} {columns} {min(sizes):10,} to {max(sizes):,}", flush=True)


@contextmanager
def running_site():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from django.test.utils import setup_test_environment

    from rpstudio.accounts.models import User
    from tests.fixtures import Site

    setup_test_environment()
    user = User.objects.create_user("ming", is_staff=True)
    with FakeModel() as model:
        os.environ.update(model.environment)
        site = Site()
        site.resume()
        try:
            yield site, model, user
        finally:
            site.pause()


def main():
    with running_site() as (site, model, user):
        columns = " ".join(f"{name:>7}" for name in ("reused", *CAUSES))
        print(f"{'case':13} {'request':9} {columns} {'characters':>10}")
        for name, *case in CASES:
            if name in sys.argv[1:] or not sys.argv[1:]:
                report(name, play(site, model, user, *case))


if __name__ == "__main__":
    main()
