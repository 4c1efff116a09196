"""How much of each prompt repeats the start of the one before, in a long chat.

    python -m tests.benchmarks.prefix_reuse [CASE ...]

Each case starts with its context nearly full, and plays 130 turns of 300-character messages with
default settings and an injection that changes on every turn. Cuts and new summaries are counted.
"""

import os
import sys
from contextlib import contextmanager
from itertools import pairwise
from random import Random

from tests.llm.fake import FakeModel, Reply, _shared_prefix

TURNS, LENGTH = 130, 300
CHARACTER = "---\nname: Isolde\n---\n"
PERSONA = "You keep the lighthouse on a northern island, and miss nothing. " * 30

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
    weather = make_setting(user, injections=[{"template": "The wind is at {{Random}} of a gale."}])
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
    return {purpose: model.asked(purpose) for purpose in ("reply", "narrator", "replyer")}


def report(name, purpose, requests):
    prompts = [str(each.body.get("tools", "")) + each.text for each in requests]
    shared = [_shared_prefix(*pair) for pair in pairwise(prompts)]
    sizes = list(map(len, prompts[1:]))
    broken = sum(same < size / 2 for same, size in zip(shared, sizes, strict=True))
    print(
        f"{name:13} {purpose:9} {sum(shared) / sum(sizes):7.1%} {broken:7} "
        f"{min(sizes):10,} to {max(sizes):,}",
        flush=True,
    )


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
    user = User.objects.create_user("ming", is_staff=True, unlimited=True)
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
        print(f"{'case':13} {'request':9} {'reused':>7} {'breaks':>7} {'characters':>10}")
        for name, *case in CASES:
            if name in sys.argv[1:] or not sys.argv[1:]:
                for purpose, requests in play(site, model, user, *case).items():
                    if requests:
                        report(name, purpose, requests)


if __name__ == "__main__":
    main()
