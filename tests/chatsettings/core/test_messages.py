import json
from threading import Thread
from time import sleep

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatsettings.core import limits
from chatsettings.core.documents import parse_setting
from chatsettings.core.messages import Message, draft, read
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.state import Effect, State
from chatsettings.core.variables import Rewritten
from tests.chatsettings.playing import NOW, Chat, book, field, injection, rule, setting

CHANNELS = ("user", "character", "system", "speech")
SPEND = rule(r"spend (\d+)", "$0{{set coins=coins-Match1}}")
RUNAWAY = r"(.*?)\|" * 14 + "$"
BAIT = "field|" * 50 + "!"


def view(rulebook, text, channel="user", sender="Mira", **options):
    message = Message("character", sender, text, NOW)
    return read(rulebook, message, State(), Effect(), channel, "Ming", **options)


def test_rules_run_in_order_on_their_own_source():
    chat = Chat(
        rule("a", "b"), rule("b", "c"), rule("c", "d", enabled=False), rule("c", "e", by="user")
    )
    assert chat.shown("aA") == "cc"
    assert chat.shown("ac", "Ming") == "ae"
    assert chat.shown("ac", "system") == "ac"


def test_a_rule_can_keep_to_letter_case_and_to_the_first_match():
    assert Chat(rule("a", "-", caseSensitive=True, **{"global": False})).shown("Aaa") == "A-a"


def test_each_channel_has_its_reader():
    assert Chat(rule(".+", "{{ReaderName}}", CHANNELS)).say("hi")["views"] == {
        "user": "Ming",
        "system": "system",
        "speech": "Speech",
        "memory": "longTermMemory",
        "characters": {"Mira": "Mira", "Oren": "Oren"},
    }


def test_statements_run_once_a_match_and_only_through_the_user_channel():
    chat = Chat(
        field("n", 0),
        rule("a", "{{set n=n+1}}", CHANNELS),
        rule("b", "{{set n=99}}{{command delete}}", ["character"]),
        rule("b", "{{if ReaderName == 'Oren'}}{{set n=77}}{{end}}", CHANNELS),
    )
    assert chat.say("aab")["stored"]
    chat.injected()
    assert chat.values == {"n": 2}


def test_text_is_read_from_the_final_state():
    chat = Chat(field("n", 0), rule("a", "{{n}}{{set n=n+1}}{{if n==1}}first{{end}},"))
    assert chat.shown("aa") == "2,2,"


def test_the_next_rule_sees_the_text_of_the_state_so_far():
    chat = Chat(
        field("n", 0), field("seen", ""), rule("a", "{{set n=n+1}}{{n}}"),
        rule(r"\d+", "{{set seen=Match0}}"),
    )  # fmt: skip
    assert chat.say("aaa")["state"] == {"n": 3, "seen": "123"}


def test_an_old_message_shows_the_values_of_its_time():
    chat = Chat(field("coins", 9), SPEND, rule("$", " ({{coins}})", ["character"]))
    chat.say("spend 1")
    chat.say("spend 2")
    assert chat.play(request="Oren")["history"] == ["spend 1 (8)", "spend 2 (6)"]


@pytest.mark.parametrize(
    ("definition", "assigned", "kept"),
    [
        (field("x", 5, minValue=0, maxValue=10), "'40'", 10),
        (field("x", 5, minValue=0), "-1", 0),
        (field("x", "old"), "'  new '", "new"),
        (field("x", "old"), "' '", None),
        (field("x", "old"), "nobody", None),
        (field("x", "old"), "Match7", None),
        (field("x", 5), "null", None),
        (field("x", "old"), "2.0", "2"),
        (field("x", False), "'1'", True),
        (field("x", True), "0", False),
        (field("x", "a", enumOptions=["a", "b"]), "'b'", "b"),
    ],
)
def test_an_assigned_value_is_made_to_fit(definition, assigned, kept):
    value = Chat(definition, rule("go", f"{{{{set x={assigned}}}}}")).say("go")["state"]["x"]
    assert (value, type(value)) == (kept, type(kept))


@pytest.mark.parametrize(
    "failing",
    ["n=1/0", "n='many'", "n=true", "n=many", "ghost=1", "tide='High'", "tide=high", "lit='yes'"],
)
def test_one_failed_set_takes_back_all_but_the_text_and_commands(failing):
    result = Chat(
        field("n", 1), field("lit", False), field("tide", "low", enumOptions=["low", "high"]),
        rule("a", "{{set n=2}}{{n}}"),
        rule("b", f"B{{{{set {failing}}}}}{{{{command stop}}}}"),
        rule("c", "{{set lit=true}}"),
    ).say("abc")  # fmt: skip
    assert result["state"] == {"n": 1, "lit": False, "tide": "low"}
    assert (result["views"]["user"], result["stop"], result["pending"]) == ("1B", True, [])
    assert result["rules"][1]["failures"]


def test_a_deleted_message_keeps_its_changes():
    chat = Chat(field("n", 0), rule("^/up$", "{{set n=n+1}}{{command delete}}", by="user"))
    result = chat.say("/up", "Ming")
    assert (result["stored"], result["stop"], result["state"]) == (False, False, {"n": 1})
    assert chat.play(request="Mira")["history"] == []


def test_a_message_that_nobody_can_read_is_still_stored():
    chat = Chat(rule("psst", " \n", CHANNELS))
    result = chat.say("psst")
    assert (result["stored"], result["views"]["user"]) == (True, "")
    assert chat.play(request="Mira")["history"] == []


def test_when_fires_once_for_each_real_change():
    chat = Chat(field("n", 0), rule(r"\d+", "{{set n=Match0}}"), rule("$", "{{when n>5}}!{{end}}"))
    said = ["a3", "a6", "a", "a6", "a7", "a8 7"]
    assert [chat.shown(text) for text in said] == ["a", "a!", "a", "a", "a!", "a "]


def test_a_false_when_leaves_its_field_pending():
    chat = Chat(field("n", 0), rule(".+", "$0{{when n && Match0 == 'now'}}!{{end}}"))
    chat.play(set={"n": 1})
    assert [chat.shown(text) for text in ("wait", "now", "now")] == ["wait", "now!", "now"]


def test_all_blocks_and_readers_of_a_message_see_the_same_pending_fields():
    for_oren = "{{if ReaderName == 'Oren'}}{{when n}}1{{end}}{{when n}}2{{end}}{{end}}"
    chat = Chat(field("n", 0), rule("$", for_oren, ["character"]))
    chat.play(set={"n": 1})
    assert chat.say("a")["pending"] == []
    chat.say("b")
    assert chat.play(request="Oren")["history"] == ["a12", "b"]
    assert chat.play(request="Mira")["history"] == ["a", "b"]


def test_statements_follow_when():
    chat = Chat(
        field("n", 0), field("count", 0), rule("$", "{{when n}}{{set count=count+1}}{{end}}")
    )
    chat.play(set={"n": 1})
    chat.say("a")
    assert chat.say("b")["state"]["count"] == 1


def test_setting_a_field_to_its_default_is_no_change():
    assert Chat(field("n", 3)).play(set={"n": "3"})["pending"] == []


def test_a_manual_edit_that_does_not_fit_changes_nothing():
    result = Chat(field("n", 3), field("m", 3)).play(set={"m": 4, "n": "many"})
    assert result["state"] == {"n": 3, "m": 3}
    assert result["failures"][0]["path"] == "n"


def test_taking_back_undoes_changes_and_keeps_manual_edits():
    chat = Chat(field("coins", 20), field("note", ""), SPEND)
    chat.say("spend 3")
    chat.say("spend 4")
    chat.play(set={"note": "mine"})
    assert chat.play(undo=1)["state"] == {"coins": 17, "note": "mine"}
    assert chat.play(undo=5)["state"] == {"coins": 20, "note": "mine"}


def test_taking_back_a_reply_returns_what_its_own_request_used():
    chat = Chat(field("n", 0), injection("{{when n}}news{{end}}"))
    chat.play(set={"n": 1})
    assert chat.injected() == ["news"]
    chat.say("so I hear")
    chat.play(undo=1)
    assert chat.injected() == ["news"]
    assert chat.injected() == []
    chat.say("nothing new")
    chat.play(undo=1)
    assert chat.injected() == []


def test_settings_join_in_mount_order_and_the_first_definition_wins():
    first = setting(field("n", 1), rule("a", "b"))
    second = setting(field("n", 2), rule("b", "{{set n=n+10}}{{n}}"), name="Second")
    rulebook = Rulebook([parse_setting(first), parse_setting(second)])
    assert Chat(rulebook=rulebook).shown("a") == "11"
    assert [problem.code for problem in rulebook.warnings] == ["mount.field-differs"]


@pytest.mark.parametrize(
    "prying",
    [
        rule("a", "{{SECRET}}"),
        rule("a", "{{set secret='x'}}"),
        injection("{{if secret}}so{{end}}"),
        injection("so", onUse="{{set mood=secret}}"),
        field("secret", ""),
    ],
)
def test_a_guest_that_names_a_hidden_field_is_left_out(prying):
    host = setting(field("secret", "heir", visibility="hidden"), field("mood", "calm"))
    documents = {"host": host, "spy": setting(prying), "guest": setting(rule("$", "{{mood}}"))}
    rulebook = Rulebook([*map(parse_setting, documents.values())], [*documents], {"spy", "guest"})
    chat = Chat(rulebook=rulebook)
    assert (chat.shown("a"), chat.injected(), chat.values["secret"]) == ("acalm", [], "heir")
    assert [problem.code for problem in rulebook.warnings] == ["mount.barred"]


def test_a_changed_setting_keeps_old_values_and_gives_new_fields_their_defaults():
    state = State({"coins": 70, "tide": "gone", "dropped": 1})
    changed = book(field("coins", 0), field("tide", "low", enumOptions=["low"]), field("new", 4))
    assert changed.values(state) == {"coins": 70, "tide": "low", "new": 4}


def test_a_display_rule_leaves_the_prompt_alone():
    chat = Chat(rule(r"\[rain\]", "🌧"))
    assert chat.shown("[rain] again") == "🌧 again"
    assert chat.play(request="Mira")["history"] == ["[rain] again"]


def test_a_name_in_a_pattern_is_plain_text():
    rulebook = book(rule("^{{SenderName}}: ", "", namesInSearch=True))
    assert view(rulebook, "Unit (7)+: ready", sender="Unit (7)+").text == "ready"
    assert view(rulebook, "Unit 77: ready", sender="Unit (7)+").text == "Unit 77: ready"


def test_a_rule_can_keep_to_a_range_of_depths_and_trim_its_groups():
    rulebook = book(rule("<(.+)>", "$1", minDepth=1, maxDepth=2, trimStrings=["-"]))
    assert [view(rulebook, "<a-b>", depth=n).text for n in range(4)] == [
        "<a-b>",
        "ab",
        "ab",
        "<a-b>",
    ]
    assert [rulebook.depth_band("user", n) for n in range(5)] == [0, 1, 1, 2, 2]


@pytest.fixture
def little_time(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_SECONDS", 0.2)


def test_nested_repeats_finish_or_are_stopped_and_named(little_time):
    result = Chat(rule(r"^(\w+\s?)+$", "x", title="Words")).say("a" * 60 + "!")
    assert result["views"]["user"] == "a" * 60 + "!"
    assert all(step["stalled"] and step["title"] == "Words" for step in result["rules"])


def test_a_stalled_rule_is_named_and_its_views_are_withheld(little_time):
    chat = Chat(rule(RUNAWAY, "", ["user", "character"], title="Panel"), rule("!", "?"))
    result = chat.say(BAIT)
    assert result["views"]["user"] == BAIT.replace("!", "?")
    assert result["views"]["characters"] == {"Mira": BAIT, "Oren": ""}
    assert result["views"]["speech"] == BAIT
    assert [step["title"] for step in result["rules"] if step.get("stalled")] == ["Panel"]
    assert chat.shown("fine!") == "fine?"


def test_a_stored_stall_is_not_tried_again(little_time):
    rulebook = book(rule(RUNAWAY, "", title="Panel"))
    outcome = view(rulebook, BAIT).outcome
    again = view(rulebook, "a|" * 14, stalled=outcome)
    assert (again.text, again.stalls[0].title) == ("a|" * 14, "Panel")


def test_other_threads_run_while_a_rule_is_slow():
    rulebook = book(rule(RUNAWAY, ""))
    view(rulebook, "|")
    worker = Thread(target=view, args=(rulebook, BAIT))
    worker.start()
    turns = 0
    while worker.is_alive():
        sleep(0.001)
        turns += 1
    # Were the interpreter held, this thread would wake only between the few attempts.
    assert turns > 15


def test_rules_that_multiply_the_text_are_stopped_and_change_nothing():
    chat = Chat(field("n", 0), rule("a", "a" * 1000), rule("a", "{{set n=1}}" + "b" * 1000))
    result = chat.say("a")
    assert (result["views"]["user"], result["state"]) == ("a" * 1000, {"n": 0})
    assert result["rules"][1]["failures"][0]["code"] == "rule.too-much"


names = st.sampled_from("abc")
effects = st.builds(
    Effect,
    changes=st.dictionaries(names, st.sampled_from([None, True, 1, 2.5, "x"])),
    used=st.frozensets(names),
    timers=st.dictionaries(names, st.none() | st.integers(0, 3)),
    ticks=st.integers(0, 1),
)


@given(st.lists(effects, max_size=6))
def test_states_and_effects_survive_storage(steps):
    def stored(thing):
        return type(thing).from_json(json.loads(json.dumps(thing.as_json())))

    state = State()
    for effect in steps:
        state = stored(state.after(stored(effect)))
    assert state == State().replay(steps)


def test_a_channels_key_changes_with_just_what_its_views_depend_on():
    def key(*entries):
        return book(rule("a", "{{n}}", to=["character"]), *entries).view_key("character")

    usual = key(field("n", 1))
    assert key(field("n", 1), rule("b", "c"), injection("Lore")) == usual
    assert key(field("n", 2)) != usual
    assert key(field("n", 1, maxValue=5)) != usual
    assert key(field("n", 1), rule("b", "c", to=["character"], by="user")) != usual


@given(
    st.text("ab g", min_size=1, max_size=12),
    st.text("ab g", max_size=12),
    st.text("xy", max_size=3),
)
def test_a_script_reads_only_what_follows_the_imported_part(old, added, longer):
    script = rule("g", "(g)") | {"skipsImported": True}
    rules = book(rule("a", longer + "a"), rule("b", ""), script)
    imported = Rewritten(len(old), as_shown=False, is_open=lambda setting: True)
    message = Message("character", "Wren", old + added, NOW, rewritten=imported)
    expected = (old + added.replace("g", "(g)")).replace("a", longer + "a").replace("b", "")
    seen = read(rules, message, State(), Effect(), "user", "Ming").text
    assert seen.strip() == expected.strip()
    assert expected.startswith(draft(rules, State(), message, "Ming"))
