from random import Random

import pytest

from chatsettings.core import limits
from chatsettings.core.messages import Message, draft
from chatsettings.core.state import State
from tests.chatsettings.core import generated_patterns
from tests.chatsettings.playing import NOW, Chat, book, field, rule

REPLACEMENTS = [
    "", "", "$0", "<$1>", "b", "{{if n}}$0{{end}}", "{{if !n}}$0{{end}}", "{{set n=n+1}}",
    "{{when n}}$0{{end}}", "$0{{set n=1/0}}", "{{if Match0 == 'ab'}}{{command delete}}{{end}}",
]  # fmt: skip


def drafts(rulebook, text):
    starts = (Message("character", "Mira", text[:end], NOW) for end in range(len(text) + 1))
    return [draft(rulebook, State(), message, "Ming") for message in starts]


@pytest.fixture(autouse=True)
def time_enough(monkeypatch):
    monkeypatch.setattr(limits, "DRAFT_SECONDS", 1)


def test_a_draft_holds_back_only_where_a_rule_may_be_starting():
    shown = drafts(book(rule("<aside>[^]*?</aside>", "")), "Hi <aside>no</aside>you <b")
    assert list(dict.fromkeys(shown)) == [*("Hi you "[:end] for end in range(8)), "Hi you <b"]


def test_a_draft_waits_until_the_message_can_no_longer_be_deleted():
    rulebook = book(rule(r"^\[end\]$", "{{command delete}}"))
    assert drafts(rulebook, "[end]!") == [""] * 6 + ["[end]!"]


def test_a_draft_streams_past_a_mark_that_sets_a_field():
    rulebook = book(field("n", 0), rule(r"\[\+\]", "{{set n=n+1}}"), rule("$", " ({{n}})"))
    assert drafts(rulebook, "Yes[+], truly")[-1] == "Yes, truly"


def test_a_draft_is_empty_when_its_rules_run_out_of_time(monkeypatch):
    monkeypatch.setattr(limits, "DRAFT_SECONDS", 0)
    assert set(drafts(book(rule("secret", "")), "a secret")) == {""}


@pytest.mark.parametrize("seed", range(4))
def test_every_draft_is_the_start_of_the_finished_message(seed):
    dice, streamed = Random(seed), 0
    for _ in range(120):
        rules = [
            rule(generated_patterns.pattern(dice, 2), dice.choice(REPLACEMENTS))
            | {"global": dice.random() < 0.8}
            for _ in range(dice.randint(1, 3))
        ]
        rulebook = book(field("n", 0), *rules)
        for _ in range(3):
            text = generated_patterns.text(dice, 10)
            finished = Chat(rulebook=rulebook).say(text).get("views", {}).get("user", "")
            for shown in drafts(rulebook, text):
                assert finished.startswith(shown), (rules, text)
                streamed += bool(shown)
    assert streamed > 300
