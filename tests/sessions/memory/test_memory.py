import json
import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from characters.core.scenes import Scene
from characters.core.status.variables import memory_variables
from sessions.access import visit
from sessions.ledger.signals import room_opened
from sessions.ledger.writing import append
from sessions.memory.notes import Note, Recollection
from sessions.models import Entry
from sessions.stage import Stage
from sessions.status import excerpts, reviewing
from sessions.status.models import Review
from sessions.status.restoring import restore_status
from sessions.status.tasks import start_due_reviews
from tests.chatting import Chat, make_setting
from tests.sessions.status.characters import (
    FORGETFUL,
    make_wren,
    noting,
    open_room,
    prompt,
    saying,
    status,
)
from tests.waiting import wait_until


def faithful(request):
    """A model that adds every word in capitals to what it already has, and likes you for it."""
    present = json.loads(re.search(r"^\{.*", request.last, re.MULTILINE)[0])
    said = request.last.split("\n\n")[1]

    def with_news(text, lines):
        return " ".join(dict.fromkeys([*text.split(), *re.findall(r"\b[A-Z]{3,}\b", lines)]))

    for name, known in present["people"].items():
        own = " ".join(re.findall(rf"^{name}: .*", said, re.MULTILINE))
        known["impression"] = with_news(known["impression"], own)
        known["favor"] = "+1"
    return json.dumps(present | {"memory": with_news(present["memory"], said)})


@pytest.fixture
def wren(ming, model):
    model.always(faithful, purpose="memory")
    return make_wren(ming)


def kept(chat):
    values = status(chat)
    return values["memory"], values["impression"]


def later(chat, **wait):
    with time_machine.travel(timezone.now() + timedelta(**wait)):
        start_due_reviews()
        chat.wait()


def until_replied(chat):
    wait_until(lambda: not Stage.load(chat.id).is_busy, "the reply")


def test_each_reply_is_remembered_in_the_background(talk, model, wren):
    chat = talk(wren)
    model.say(noting(memory="a PICNIC", people={"ming": {"nickname": "Mimi"}}), purpose="memory")
    chat.say("Picnic?")
    chat.say("I keep BEES")
    chat.say("Well?")

    assert "- memory: a PICNIC BEES\nAbout ming:\n- impression: BEES\n- nickname: Mimi" in prompt(
        model
    )
    assert "Picnic?" not in model.asked("memory")[1].text
    assert "You mend clocks" not in model.asked("memory")[1].text
    assert status(chat)["favor"] == 50


def test_the_sizes_hold(talk, model, wren):
    chat = talk(wren, scene={"memory": {"budget": 400}})
    model.say(noting(memory="m" * 999, impression="i" * 999, nickname="n" * 99), purpose="memory")
    chat.say("Hello")
    assert [len(status(chat)[key]) for key in ("memory", "impression", "nickname")] == [
        200,
        300,
        30,
    ]


def test_in_reply_mode_entries_are_added_with_no_other_call(talk, model, wren):
    chat = talk(wren, scene={"memory": {"update": "reply"}})
    model.say(saying("memory: picnic", "favor: +30"), saying("memory: bees", "nickname: Mimi"))
    chat.say("One")
    chat.say("Two")
    assert status(chat) == {
        "memory": "picnic\nbees",
        "impression": "",
        "nickname": "Mimi",
        "favor": 60,
    }
    chat.regenerate()
    assert (status(chat)["memory"], status(chat)["nickname"]) == ("picnic", "")
    assert not model.asked("memory")


def test_in_tool_mode_recall_reads_the_notes_on_whoever_is_named(site, model, ming, stranger):
    wren = make_wren(ming, scene={"memory": {"update": "tool"}, "recall": {"enabled": False}})
    room = open_room(site, wren, ming, stranger)
    model.call("remember", {"impression": "Keeps bees.", "who": stranger.username})
    room.say("My friend keeps bees")
    model.call("recall", {"query": f"what about {stranger.username}"})
    room.say("Do you know my friend?")
    assert "impression: Keeps bees." not in model.requests[-2].text
    assert "impression: Keeps bees." in model.requests[-1].last


def test_favour_can_be_left_to_memory_and_counts_each_message_once(talk, model, ming):
    model.always(faithful, purpose="memory")
    chat = talk(make_wren(ming, scene={"memory": {"favor": "memory"}}))
    model.say(saying("favor: +9"))
    first = chat.say("The key is BRASS")
    chat.say("Two")
    chat.regenerate()
    assert status(chat)["favor"] == 52
    chat.do("patch", f"/messages/{first}", {"text": "The key is GLASS"})
    assert (status(chat)["favor"], kept(chat)) == (52, ("GLASS", "GLASS"))


def test_has_long_term_memory_turns_true_once_there_is_some(talk, model, ming):
    model.always(faithful, purpose="memory")
    chat = talk(make_wren(ming, body="{{if HasLongTermMemory}}Old friend{{else}}Newcomer{{end}}"))
    chat.say("I keep BEES")
    assert "Newcomer" in prompt(model)
    chat.say("Again")
    assert "Old friend" in prompt(model)


def test_a_plain_preset_and_a_scene_without_memory_cost_no_call(talk, model, wren):
    talk().say("Hello")
    talk(wren, scene={"memory": {"enabled": False}}).say("Hello")
    assert not model.asked("memory")


# Updates that go wrong


@pytest.mark.parametrize("answer", ["", "Sure!", "{}", '{"memory": " ", "impression": null}', 500])
def test_a_failed_or_blank_update_overwrites_nothing(talk, model, wren, answer):
    chat = talk(wren)
    chat.say("I keep BEES")
    if answer == 500:
        model.fail(500, purpose="memory")
    else:
        model.always(answer, purpose="memory")
    chat.say("And GOATS")
    assert kept(chat) == ("BEES", "BEES")


def test_a_failure_is_shown_and_tried_again(talk, model, wren, client, ming):
    chat = talk(wren)
    model.fail(500, purpose="memory")
    chat.say("I keep BEES")
    client.force_login(ming)
    assert "The last update of memory" in client.get(f"/memory/{wren.pk}/").text
    assert chat.info["error"] is None

    later(chat, minutes=2)
    assert kept(chat) == ("BEES", "BEES")
    assert "The last update of memory" not in client.get(f"/memory/{wren.pk}/").text


def test_retries_end_and_the_next_reply_catches_up(talk, model, wren):
    chat = talk(wren)
    model.always("", purpose="memory")
    chat.say("I keep BEES")
    for hours in (1, 2):
        assert Review.objects.get().due_at
        later(chat, hours=hours)
    assert Review.objects.get().due_at is None

    model.always(faithful, purpose="memory")
    chat.say("And GOATS")
    assert status(chat)["memory"] == "BEES GOATS"


def test_an_update_whose_worker_died_is_taken_over(talk, model, wren, monkeypatch):
    chat = talk(wren)
    with monkeypatch.context() as patch:
        patch.setattr(reviewing.Step, "take", lambda step: 1 / 0)
        chat.say("I keep BEES")
    later(chat, minutes=1)
    assert kept(chat) == ("", "")
    later(chat, minutes=11)
    assert kept(chat) == ("BEES", "BEES")


def test_replies_during_an_update_are_read_after_it_in_one_call(talk, model, wren):
    chat = talk(wren)
    gate = model.hold("", noting(memory="BEES"), purpose="memory")
    for text in ("BEES", "GOATS", "HENS"):
        chat.send(text)
        until_replied(chat)
        gate.wait()
    gate.release()
    chat.wait()
    assert (status(chat)["memory"], len(model.asked("memory"))) == ("BEES GOATS HENS", 2)


def test_an_update_of_a_discarded_reply_is_dropped(talk, model, wren):
    chat = talk(wren)
    model.say("The bridge BURNS.", "The bridge STANDS.")
    gate = model.hold("", noting(memory="BURNS"), purpose="memory")
    chat.send("And the bridge?")
    gate.wait()
    chat.call("post", "/regenerate")
    until_replied(chat)
    gate.release()
    chat.wait()
    assert status(chat)["memory"] == "STANDS"


def test_an_update_that_another_chat_overtook_is_written_again(talk, model, wren):
    slow, quick = talk(wren), talk(wren)
    gate = model.hold("", noting(impression="BEES"), purpose="memory")
    slow.send("BEES")
    gate.wait()
    quick.send("GOATS")
    wait_until(lambda: status(quick)["impression"], "the second chat's update")
    gate.release()
    slow.wait()
    assert status(slow)["impression"] == "GOATS BEES"


# Withdrawal


def test_a_variant_that_was_not_chosen_is_in_no_memory(talk, model, wren):
    chat = talk(wren)
    model.say("The bridge STANDS.", "The bridge BURNS.")
    chat.say("And the bridge?")
    chat.regenerate()
    assert status(chat)["memory"] == "BURNS"
    chat.do("put", "/variant", {"index": 0})
    chat.say("Let us cross")
    assert "BURNS" not in prompt(model) + model.asked("memory")[-1].text
    assert status(chat)["memory"] == "STANDS"


def test_a_rewind_withdraws_what_came_after_and_keeps_what_came_before(talk, model, wren):
    chat = talk(wren)
    chat.say("We SAIL")
    asked = chat.say("A STORM comes")
    chat.say("A SHIPWRECK")
    chat.do("post", f"/messages/{asked}/rewind")
    assert kept(chat) == ("SAIL", "SAIL")
    later(chat, minutes=1)
    chat.say("Where are we?")
    assert "SHIPWRECK" not in prompt(model)
    assert "- memory: SAIL STORM\n" in prompt(model)


@pytest.mark.parametrize("update", ["fork", "reply"])
@pytest.mark.parametrize(
    ("method", "body", "left"),
    [
        ("patch", {"text": "The key is GLASS"}, "DOOR GLASS ATTIC"),
        ("patch", {"hidden": True}, "DOOR ATTIC"),
        ("delete", None, "DOOR ATTIC"),
    ],
)
def test_memory_is_renewed_when_an_old_message_changes(
    talk, model, wren, update, method, body, left
):
    chat = talk(wren, scene={"memory": {"update": update}})
    model.say(*(saying(f"memory: {word}") for word in ("DOOR", "BRASS", "ATTIC")))
    chat.say("A DOOR")
    told = chat.say("The key is BRASS")
    chat.say("To the ATTIC")
    chat.do(method, f"/messages/{told}", body)
    chat.say("Well?")
    assert status(chat)["memory"] == left
    assert "BRASS" not in prompt(model)


@pytest.mark.parametrize(("keep", "left"), [("false", "GOATS"), ("true", "BEES GOATS")])
def test_a_deleted_chat_is_forgotten_even_where_another_built_on_it(talk, model, wren, keep, left):
    first, second = talk(wren), talk(wren)
    model.say(saying("favor: +5"))
    first.say("BEES")
    second.say("GOATS")
    assert kept(second) == ("GOATS", "BEES GOATS")

    first.call("delete", f"?keep_memories={keep}")
    second.wait()
    assert kept(second) == ("GOATS", left)
    assert kept(talk(wren)) == ("", left)
    assert status(second)["favor"] == (55 if keep == "true" else 50)


def test_a_set_aside_variant_cannot_bring_back_a_deleted_chats_secret(talk, model, wren):
    first, second = talk(wren), talk(wren)
    first.say("BEES")
    second.say("GOATS")
    second.regenerate()
    first.call("delete")
    second.do("put", "/variant", {"index": 0})
    later(second, minutes=1)
    assert status(second)["impression"] == "GOATS"


def test_a_branch_remembers_only_its_own_past(site, talk, model, wren):
    chat = talk(wren)
    chat.say("We SAIL")
    asked = chat.say("A STORM")
    chat.say("A SHIPWRECK")
    branch = Chat(site, chat.user, chat.do("post", f"/messages/{asked}/branch")["id"])
    assert status(branch)["memory"] == "SAIL"
    branch.say("LAND")
    assert status(branch)["memory"] == "SAIL STORM LAND"
    assert status(chat)["memory"] == "SAIL STORM SHIPWRECK"


def test_a_long_backlog_is_read_in_bounded_steps_newest_last(talk, model, wren, monkeypatch):
    monkeypatch.setattr(reviewing, "MOST_CHARACTERS", 100)
    monkeypatch.setattr(excerpts, "MOST_STEPS", 2)
    chat = talk(wren)
    with (stage := Stage.load(chat.id)).changing():
        for word in ("ONE", "TWO", "SIX", "TEN"):
            append(stage, Entry(text=word.ljust(80, "."), source="user", author=chat.user))
    chat.say("END")
    assert (status(chat)["memory"], len(model.asked("memory"))) == ("SIX TEN END", 2)


def test_an_edit_far_back_loses_nothing_that_came_after_it(talk, model, wren, monkeypatch):
    monkeypatch.setitem(excerpts.MOST_MESSAGES, Review.Kind.MEMORY, 2)
    chat = talk(wren)
    first = chat.say("BRASS")
    chat.say("BEES")
    chat.say("GOATS")
    chat.do("patch", f"/messages/{first}", {"text": "GLASS"})
    assert kept(chat) == ("GLASS BEES GOATS", "GLASS BEES GOATS")


# Who is told what


def test_private_talk_and_rooms_stay_apart_until_the_person_agrees(
    site, talk, model, wren, ming, stranger
):
    private = talk(wren)
    model.say(noting(impression="CELLAR", nickname="Mimi"), purpose="memory")
    private.say("It is in the CELLAR")
    room = open_room(site, wren, ming, stranger)
    room.say("The ATTIC is mine")
    room.as_user(stranger).say("Where is it?")
    assert "CELLAR" not in prompt(model) + model.asked("memory")[-2].text
    assert "- impression: ATTIC\n- nickname: Mimi" in prompt(model)
    assert status(room.as_user(stranger)) == {"impression": "", "nickname": "", "favor": 50}

    other = open_room(site, wren, ming, stranger)
    other.say("Well?")
    assert not re.search("CELLAR|ATTIC", prompt(model))
    assert status(private)["impression"] == "CELLAR"

    Recollection(ming, wren.pk).share(True)
    other.say("And the SHED")
    assert "CELLAR" in prompt(model)
    assert status(private)["impression"] == "CELLAR SHED"
    Recollection(ming, wren.pk).share(False)
    other.say("Well?")
    assert "CELLAR" not in prompt(model)


def test_nobody_is_shown_another_persons_impression(talk, model, wren, stranger):
    talk(wren).say("I keep BEES")
    talk(wren, user=stranger).say("Hello")
    assert "BEES" not in prompt(model) + model.asked("memory")[-1].text


def test_a_chat_that_becomes_a_room_forgets_what_it_knew_from_elsewhere(talk, model, wren):
    talk(wren).say("CELLAR")
    chat = talk(wren)
    model.say(noting(memory="HELLO, and the CELLAR"), purpose="memory")
    chat.say("HELLO")
    with (stage := Stage.load(chat.id)).changing():
        stage.session.is_room = True
        room_opened.send(None, stage=stage)
    chat.wait()
    chat.say("@Wren well?")
    assert "CELLAR" not in prompt(model)
    assert "- memory: HELLO" in prompt(model)


def test_memory_keeps_only_what_both_it_and_the_character_may_read(talk, model, ming):
    def hidden_from(reader, mark):
        replace = f'{{{{if ReaderName != "{reader}"}}}}$0{{{{end}}}}'
        return {
            "search": rf"{mark}\w+",
            "replace": replace,
            "sourceType": "user",
            "targetChannels": ["character"],
        }

    rules = [hidden_from("Wren", "%"), hidden_from("longTermMemory", "#")]
    model.always(faithful, purpose="memory")
    chat = talk(make_wren(ming, settings=[make_setting(ming, rules=rules)]))
    chat.say("OPEN %POISON and #DICE then SHUT")
    assert "#DICE" in prompt(model)
    assert status(chat)["memory"] == "OPEN SHUT"


ASIDES = {"search": r"\(.*?\)", "replace": "", "sourceType": "character"}
ASIDES |= {"targetChannels": ["user"]}


@pytest.mark.parametrize("update", ["reply", "tool"])
def test_a_characters_own_notes_cannot_tell_what_a_rule_hides(talk, model, ming, update):
    model.always(faithful, purpose="memory")
    asides = make_setting(ming, rules=[ASIDES])
    wren = make_wren(ming, "key: diary, writer: memory", "key: mood", settings=[asides])
    chat = talk(wren, scene={"memory": {"update": update}})
    model.say("Have some TEA. (It is POISON.)")
    chat.say("I keep BEES")
    assert not model.asked("memory")

    notes = dict.fromkeys(("memory", "impression", "nickname", "diary"), "will not live long")
    if update == "tool":
        model.call("remember", notes)
        notes = {}
    model.say(saying(*(f"{key}: {text}" for key, text in notes.items()), "mood: sly", "favor: -5"))
    chat.say("Thanks")
    assert "POISON" in prompt(model)
    assert "POISON" not in model.asked("memory")[-1].text
    left = {"diary": "", "mood": "sly", "nickname": "", "favor": 45}
    assert status(chat) == left | {"memory": "BEES TEA", "impression": "BEES"}


def test_nor_what_a_rule_hid_before_it_was_unmounted(talk, model, ming, stranger):
    model.always(faithful, purpose="memory")
    wren = make_wren(ming, settings=[make_setting(ming, rules=[ASIDES])])
    chat = talk(wren, user=stranger, scene={"memory": {"update": "reply"}})
    model.say("Have some TEA. (It is POISON.)", saying("memory: POISON"))
    chat.say("Hello")
    wren.mounts.all().delete()
    chat.say("Thanks")
    assert status(chat)["memory"] == "TEA"


@pytest.mark.parametrize(
    ("judged", "is_told"),
    [("key: mood", False), ("key: mood, visible: never", True), ("key: guilt, max: 9", True)],
)
def test_a_judge_whose_words_are_shown_reads_nothing_hidden(talk, model, ming, judged, is_told):
    model.always({}, purpose="judge")
    asides = make_setting(ming, rules=[ASIDES])
    chat = talk(make_wren(ming, f"{judged}, writer: judge", settings=[asides]), scene=FORGETFUL)
    model.say("Have some TEA. (It is POISON.)")
    chat.say("Hello")
    [asked] = model.asked("judge")
    assert ("TEA" in asked.text, "POISON" in asked.text) == (True, is_told)


def test_exported_status_is_restored_within_limits_and_can_still_be_withdrawn(talk, model, ming):
    model.always(faithful, purpose="memory")
    wren = make_wren(ming, "key: energy, max: 9", "key: fame, scope: global, max: 9", "key: mood")
    chat = talk(wren, scene={"memory": {"update": "reply"}})
    asked = chat.say("BEES")
    Recollection(ming, wren.pk).rewrite(Note(memory_variables(Scene())[2], ""), "Mimi")
    values = {"energy": 99, "fame": 5, "mood": 3, "memory": "PICNIC", "nickname": "Bo", "favor": 70}
    restore_status(visit(ming, chat.id), {"Wren": values})

    left = {"energy": 9, "fame": 0, "mood": "", "impression": "", "nickname": "Mimi", "favor": 70}
    assert status(chat) == left | {"memory": "PICNIC"}
    chat.do("post", f"/messages/{asked}/rewind")
    assert status(chat) == left | {"memory": ""}
