"""The CPU time and the queries that it takes to build a prompt, as a chat grows.

python -m tests.benchmarks.prepare
"""

from statistics import median
from time import thread_time

from tests.benchmarks.prefix_reuse import CHARACTER, PERSONA, Writer, running_site

TURNS = 15
#: A name, the preset's frontmatter, the engine, and the chat's length in messages.
CASES = [
    ("plain", "", "standard", 20),
    ("plain", "", "standard", 1000),
    ("plain", "", "standard", 10_000),
    ("character", CHARACTER, "standard", 1400),
    ("v3", CHARACTER, "v3", 10_000),
    ("narrative", CHARACTER, "narrative", 10_000),
]


def main():
    with running_site() as (site, model, user):
        from django.db import connection
        from django.test.utils import CaptureQueriesContext

        from sessions.turns.speech import Speech
        from tests.chatting import Chat, fill_history, make_persona
        from tests.sessions.context.stories import QUIET, SCENES, Actor

        costs, prepare = [], Speech.prepare

        def measured(speech):
            with CaptureQueriesContext(connection) as queries:
                started = thread_time()
                prepare(speech)
                costs.append((thread_time() - started, len(queries)))

        Speech.prepare, writer = measured, Writer("English")
        Actor(model, "narrative")
        print(f"{'case':10} {'messages':>9} {'first, ms':>10} {'later, ms':>10} {'queries':>8}")
        for name, frontmatter, engine, length in CASES:
            persona = make_persona(user, frontmatter + PERSONA)
            chat = Chat.start(site, user, persona, QUIET | SCENES[engine])
            texts = [writer.text() for _ in range(100)]
            fill_history(chat.id, [texts[number % 100] for number in range(length)])
            costs.clear()
            for text in texts[:TURNS]:
                chat.say(text)
            first, *later = (1000 * seconds for seconds, _queries in costs)
            figures = f"{first:10.1f} {median(later):10.1f} {costs[-1][1]:8}"
            print(f"{name:10} {length:9,} {figures}", flush=True)


if __name__ == "__main__":
    main()
