"""State, pending fields and the prompt follow the story that is showing."""

from random import Random

import pytest

from sessions.ledger.signals import story_branched
from sessions.models import Entry
from tests.chatting import Chat, make_persona, make_setting
from tests.sessions.status.characters import BRISK

FIELDS = [
    {"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 20},
    {"id": "door", "displayName": "Door", "type": "text"},
    {"id": "plot", "displayName": "Plot", "type": "text", "visibility": "hidden"},
]
RULES = [
    {"search": search, "replace": replace, "sourceType": source}
    for source in ("user", "character")
    for search, replace in [
        (r"\[spend (\d+)\]", "{{set coins = coins - Match1}}"),
        (r"\[door (\w+)\]", "{{set door = Match1}}"),
    ]
]
INJECTIONS = [
    {"template": "Coins: {{coins}}."},
    {"template": "{{when coins < 18}}The purse just grew lighter.{{end}}"},
    {"template": "Owls nest here.", "conditionType": "plainText", "condition": "owl"},
]


@pytest.fixture
def setting(ming):
    return make_setting(ming, fields=FIELDS, rules=RULES, injections=INJECTIONS)


@pytest.fixture
def chat(talk, setting):
    return talk(settings=[setting])


def newest(chat):
    return f"/messages/{chat.messages[-1]['id']}"


def test_regenerating_spends_the_coins_once(chat, model):
    model.always("Sold. [spend 3]")
    chat.say("One apple")
    chat.regenerate()
    chat.regenerate()
    assert chat.state["coins"] == 17
    assert ["Coins: 20." in request.text for request in model.requests] == [True] * 3


def test_only_the_chosen_greeting_counts(talk, setting, model):
    chat = talk(settings=[setting], greetings=["Come in. [door open]", "Go away."])
    assert (chat.state["door"], chat.variants) == ("open", {"index": 0, "count": 2})
    chat.do("put", "/variant", {"index": 1})
    chat.say("Hello")
    assert chat.state["door"] is None
    assert "Come in" not in model.requests[-1].text


def test_reopening_a_chat_does_not_run_its_greeting_again(talk, setting, model, client, ming):
    chat = talk(settings=[setting], greetings=["[door low] Hello."])
    chat.say("[door high] Hello.")
    client.force_login(ming)
    assert client.get(chat.url).status_code == 200
    assert chat.state["door"] == "high"


def test_a_branch_has_the_state_of_its_own_time(chat, model, site, ming):
    model.say("Eight gone. [spend 8]", "Ten more. [spend 10]", "Branched.")
    chat.say("First")
    fork = newest(chat)
    chat.say("Second")
    branch = Chat(site, ming, chat.call("post", f"{fork}/branch")["id"])
    assert (branch.state["coins"], chat.state["coins"]) == (12, 2)

    branch.say("Third")
    assert [text.strip() for text in branch.texts] == ["First", "Eight gone.", "Third", "Branched."]
    assert len(chat.texts) == 4
    assert model.requests[-1].messages[2]["role"] == "assistant"


def test_a_branch_that_fails_leaves_nothing(chat, ming):
    def fail(**_):
        raise RuntimeError

    chat.say("Hello")
    story_branched.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            chat.call("post", f"{newest(chat)}/branch")
    finally:
        story_branched.disconnect(fail)
    assert ming.memberships.count() == 1


def test_a_discarded_variant_is_in_no_later_prompt(chat, model):
    model.say("The bridge stands.", "The bridge burns.")
    chat.say("Look")
    chat.regenerate()
    chat.do("put", "/variant", {"index": 0})
    chat.say("Cross it")
    assert "stands" in model.requests[-1].text
    assert "burns" not in model.requests[-1].text


@pytest.mark.parametrize("way", ["delete", "rewind"])
def test_going_back_to_a_reply_finds_its_variants_as_they_were(chat, model, way):
    model.say("One.", "Two.", "Three.")
    chat.say("Count")
    chat.regenerate()
    chat.regenerate()
    chat.do("put", "/variant", {"index": 1})
    reply = newest(chat)
    chat.say("Go on")
    if way == "rewind":
        chat.do("post", f"{reply}/rewind")
    else:
        chat.do("delete", newest(chat))
        chat.do("delete", newest(chat))
    assert (chat.texts, chat.variants) == (["Count", "Two."], {"index": 1, "count": 3})


def test_a_manual_edit_outlasts_a_regeneration(chat, model):
    model.say("Sold. [spend 3]", "No sale.")
    chat.say("One apple")
    chat.call("patch", "/state", {"values": {"door": "ajar"}})
    chat.regenerate()
    assert chat.state == {"coins": 20, "door": "ajar"}


class TestWhatARuleDeletes:
    @pytest.fixture
    def chat(self, talk, ming, model):
        deleting = {"search": r"^/door (\w+)", "replace": "{{set door=Match1}}{{command delete}}"}
        rules = [deleting | {"sourceType": source} for source in ("user", "character")]
        chat = talk(settings=[make_setting(ming, fields=FIELDS, rules=[*rules, *RULES])])
        model.say("Sold. [spend 3]")
        chat.say("One apple")
        return chat

    def test_a_command_outlasts_the_reply_before_it_but_not_a_rewind(self, chat):
        chat.say("/door ajar")
        chat.regenerate()
        assert chat.state == {"coins": 20, "door": "ajar"}
        chat.say("/door shut")
        chat.do("put", "/variant", {"index": 0})
        assert chat.state == {"coins": 17, "door": "shut"}
        chat.do("delete", newest(chat))
        chat.regenerate()
        assert chat.state == {"coins": 20, "door": "shut"}
        chat.do("post", f"/messages/{chat.messages[0]['id']}/rewind")
        assert chat.state == {"coins": 20, "door": None}

    def test_a_deleted_variant_gives_way_to_the_one_before(self, chat, model):
        model.say("No sale.", "/door shut")
        chat.regenerate()
        chat.regenerate()
        assert (chat.texts[-1], chat.variants) == ("No sale.", {"index": 1, "count": 2})
        chat.do("put", "/variant", {"index": 0})
        assert chat.state == {"coins": 17, "door": None}


def test_a_change_made_while_the_model_writes_stays_pending(chat, model):
    chat.call("patch", "/state", {"values": {"coins": 10}})
    gate = model.hold()
    chat.send("Hello")
    gate.wait()
    chat.call("patch", "/state", {"values": {"coins": 5}})
    gate.release()
    chat.wait()
    chat.say("Again")
    chat.say("Once more")
    assert ["lighter" in request.text for request in model.asked("reply")] == [True, True, False]


def test_a_reply_that_is_stopped_leaves_its_fields_pending(chat, model, socket):
    chat.call("patch", "/state", {"values": {"coins": 10}})
    gate = model.hold("Once upon a time")
    chat.send("Hello")
    gate.wait()
    socket(chat).until("draft")
    chat.do("post", "/stop")
    assert len(chat.texts) == 2
    chat.say("Again")
    assert "lighter" in model.asked("reply")[-1].text


def test_a_hidden_field_can_be_neither_read_nor_told_from_a_missing_one(chat):
    def refusal(name):
        answer = chat.call("patch", "/state", {"values": {name: "x"}}, status=422)
        return str(answer).replace(name, "")

    assert "plot" not in chat.state
    assert refusal("plot") == refusal("nope")


def test_a_value_that_does_not_fit_changes_nothing(chat):
    values = {"door": "ajar", "coins": "many"}
    answer = chat.call("patch", "/state", {"values": values}, status=422)
    assert answer["problems"][0]["path"] == "coins"
    assert chat.state == {"coins": 20, "door": None}


def test_editing_the_newest_message_runs_its_rules_again_and_an_older_one_does_not(chat, model):
    model.say("Sold. [spend 3]")
    older = chat.say("Buy [spend 1]")
    chat.do("patch", newest(chat), {"text": "Sold. [spend 5]"})
    assert chat.state["coins"] == 14
    chat.do("patch", f"/messages/{older}", {"text": "Browse [spend 9]"})
    assert chat.state["coins"] == 14
    chat.do("delete", f"/messages/{older}")
    assert (chat.state["coins"], len(chat.texts)) == (14, 1)


def test_editing_the_message_that_is_being_answered_restarts_the_answer(chat, model):
    gate = model.hold("About brass")
    model.say("About glass.")
    question = chat.send("The key is brass")
    gate.wait()
    chat.do("patch", f"/messages/{question}", {"text": "The key is glass"})
    assert chat.texts == ["The key is glass", "About glass."]
    assert "brass" not in model.requests[-1].text


@pytest.mark.parametrize(("command", "left"), [("stop", ["/quiet"]), ("delete", [])])
def test_an_edit_that_sets_off_a_command_calls_off_the_answer(talk, ming, model, command, left):
    rule = {"search": "^/quiet$", "replace": f"$0{{{{command {command}}}}}", "sourceType": "user"}
    chat = talk(settings=[make_setting(ming, rules=[rule])])
    gate = model.hold()
    question = chat.send("/qiuet")
    gate.wait()
    chat.do("patch", f"/messages/{question}", {"text": "/quiet"})
    assert (chat.texts, len(model.requests)) == (left, 1)


def test_a_message_whose_reply_is_being_regenerated_is_edited_as_an_older_one(chat, model):
    model.say("Sold. [spend 3]")
    question = chat.say("Buy [spend 1]")
    gate = model.hold()
    model.say("Sold again. [spend 3]")
    chat.call("post", "/regenerate")
    gate.wait()
    chat.do("patch", f"/messages/{question}", {"text": "Buy [spend 9]"})
    assert chat.state["coins"] == 16
    chat.do("put", "/variant", {"index": 0})
    assert chat.state["coins"] == 16


@pytest.mark.parametrize("command", ["", "{{command delete}}"])
class TestAReplyWhoseLastBubbleNobodySees:
    @pytest.fixture
    def chat(self, talk, ming, model, command):
        rule = {"search": r"^\[spend\]$", "replace": "{{set coins=coins-3}}" + command}
        setting = make_setting(ming, fields=FIELDS, rules=[rule])
        source = "---\nname: Wren\n---\nYou sell bread."
        chat = talk(make_persona(ming, source, settings=[setting], scene=BRISK))
        model.say("<message>Sold.</message><message>[spend]</message>")
        chat.say("One loaf")
        assert (chat.texts, chat.state["coins"]) == (["One loaf", "Sold."], 17)
        return chat

    def test_rewinding_to_it_keeps_that_bubbles_changes(self, chat):
        chat.do("post", f"{newest(chat)}/rewind")
        assert chat.state["coins"] == 17

    def test_a_branch_from_it_has_them(self, chat, site, ming):
        branch = Chat(site, ming, chat.call("post", f"{newest(chat)}/branch")["id"])
        assert branch.state["coins"] == 17

    def test_deleting_it_takes_them_back(self, chat):
        chat.do("delete", newest(chat))
        assert (chat.texts, chat.state["coins"]) == (["One loaf"], 20)


def test_the_last_message_that_can_be_seen_is_the_newest(talk, ming, model):
    rules = [*RULES, {"search": r"^\(.*\)$", "replace": "", "targetChannels": ["user"]}]
    chat = talk(settings=[make_setting(ming, fields=FIELDS, rules=rules)])
    model.say("(She says nothing. [spend 3])")
    chat.say("Buy [spend 1]")
    chat.do("delete", newest(chat))
    assert (chat.state["coins"], Entry.objects.messages().count()) == (20, 0)


def test_a_hidden_message_is_read_by_people_alone(chat, model):
    aside = chat.say("An aside about owls")
    chat.do("patch", f"/messages/{aside}", {"hidden": True})
    chat.say("Anyway")
    assert "owl" not in model.requests[-1].text.lower()
    assert chat.texts[0] == "An aside about owls"


def test_an_instruction_steers_one_reply_alone(chat, model):
    chat.say("Hello")
    chat.regenerate(instruction="Whisper.")
    chat.say("Again")
    assert ["Whisper." in request.text for request in model.requests] == [False, True, False]


def test_a_changed_setting_keeps_old_values_and_gives_new_fields_their_defaults(chat, setting):
    chat.say("Buy [spend 4]")
    lamp = {"id": "lamp", "displayName": "Lamp", "type": "boolean", "defaultValue": True}
    setting.document["stateFieldDefinitions"] = [lamp, *FIELDS]
    setting.save()
    assert chat.state == {"lamp": True, "coins": 16, "door": None}


def test_a_changed_default_is_for_new_chats_alone(talk, chat, setting):
    chat.say("Hello")
    setting.document["stateFieldDefinitions"] = [f | {"defaultValue": 5} for f in FIELDS]
    setting.save()
    chat.do("post", f"/messages/{chat.messages[0]['id']}/rewind")
    assert chat.state == {"coins": 20, "door": None}
    assert talk(settings=[setting]).state["coins"] == 5


class TestEditingWhatRulesChange:
    RULE = {"search": r"\[rain\]", "replace": "🌧", "targetChannels": ["user"]}

    def test_the_editor_the_store_and_the_prompt_keep_the_written_text(self, talk, ming, model):
        chat = talk(settings=[make_setting(ming, rules=[self.RULE])], greetings=["Wet. [rain]"])
        assert chat.call("get", f"{newest(chat)}/source") == {"text": "Wet. [rain]"}
        chat.do("patch", newest(chat), {"text": "Soaked. [rain]"})
        chat.say("Yes")
        assert chat.texts[0] == "Soaked. 🌧"
        assert "Soaked. [rain]" in model.requests[-1].text

    def test_another_creators_hidden_text_is_neither_shown_nor_lost(self, talk, stranger):
        hide = {"search": r"\(\(.*?\)\)", "replace": "", "targetChannels": ["user"]}
        persona = make_persona(
            stranger,
            settings=[make_setting(stranger, rules=[hide])],
            greetings=["Good day. ((I took it)) Tea?"],
            visibility="public",
        )
        chat = talk(persona)
        source = chat.call("get", f"{newest(chat)}/source")["text"]
        assert source == "Good day. ⟦1⟧ Tea?"
        chat.do("patch", newest(chat), {"text": source.replace("Tea", "Coffee")})
        assert Entry.objects.messages().get().text == "Good day. ((I took it)) Coffee?"


class Story:
    """Plays at random, and keeps beside the chat the plain list of what has survived.

    Each step of that list is a dict: a person's message, a reply with its variants, or an edit
    of the state. `ran` is the text whose rules ran, which an older message keeps when it changes.
    """

    def __init__(self, chat, model, dice):
        self.chat, self.model, self.dice, self.steps, self.count = chat, model, dice, [], 0

    def line(self):
        self.count += 1
        extra = self.dice.choice(["", "", "[spend 2]", "[spend 1] [door ajar]", "an owl"])
        return f"line {self.count} {extra}".strip()

    @property
    def said(self):
        return [step for step in self.steps if step.get("text")]

    def ids(self):
        return [message["id"] for message in self.chat.messages]

    def move_to_end(self, step):
        """A new variant comes after the edits that were made since the old one."""
        self.drop_from(step)
        self.steps.append(step)

    def drop_from(self, step, *, keep=False):
        start = next(i for i, each in enumerate(self.steps) if each is step) + keep
        self.steps[start:] = [each for each in self.steps[start:] if "values" in each]

    def say(self):
        text, reply = self.line(), self.line()
        self.model.say(reply)
        self.chat.say(text)
        self.steps.append({"ran": text, "text": text})
        self.steps.append({"ran": reply, "text": reply, "variants": []})

    def regenerate(self):
        if not self.said or "variants" not in (step := self.said[-1]):
            return
        self.model.say(reply := self.line())
        self.chat.regenerate()
        self.drop_from(step, keep=True)
        edited_since = self.steps[-1] is not step
        # Paging back past an edit of the state is covered by a test of its own.
        step["variants"] = [] if edited_since else [*(step["variants"] or [dict(step)]), None]
        step.update(ran=reply, text=reply, hidden=False, paged=step.get("paged") or edited_since)
        self.move_to_end(step)
        if not edited_since:
            step["variants"][-1] = {"ran": reply, "text": reply}

    def choose_variant(self):
        step = self.steps[-1] if self.steps else {}
        if step.get("variants") and not step.get("paged") and step.get("text"):
            index = self.dice.randrange(len(step["variants"]))
            self.chat.do("put", "/variant", {"index": index})
            step.update({key: step["variants"][index][key] for key in ("ran", "text")})

    def pick(self):
        index = self.dice.choice([-1, self.dice.randrange(len(self.said))])
        step = self.said[index]
        step["paged"] = True
        return step, f"/messages/{self.ids()[index]}", step is self.said[-1]

    def edit(self):
        step, path, is_newest = self.pick()
        step["text"] = self.line()
        self.chat.do("patch", path, {"text": step["text"]})
        if is_newest:
            step["ran"] = step["text"]

    def delete(self):
        step, path, is_newest = self.pick()
        self.chat.do("delete", path)
        step["text"] = ""
        if is_newest:
            self.drop_from(step)

    def hide(self):
        step, path, _ = self.pick()
        step["hidden"] = not step.get("hidden")
        self.chat.do("patch", path, {"hidden": step["hidden"]})

    def rewind(self):
        step, path, _ = self.pick()
        self.chat.do("post", f"{path}/rewind")
        self.drop_from(step, keep=True)

    def branch(self):
        step, path, _ = self.pick()
        self.chat = Chat(
            self.chat.site, self.chat.user, self.chat.call("post", f"{path}/branch")["id"]
        )
        del self.steps[next(i for i, each in enumerate(self.steps) if each is step) + 1 :]
        for each in self.steps:
            each["paged"] = True

    def edit_state(self):
        values = {"coins": self.dice.randrange(10, 30)}
        self.chat.call("patch", "/state", {"values": values})
        self.steps.append({"values": values})

    def play(self, moves):
        others = [self.regenerate, self.regenerate, self.choose_variant, self.edit, self.delete]
        others += [self.hide, self.rewind, self.branch, self.edit_state]
        for _ in range(moves):
            (self.dice.choice([self.say] * 4 + others) if self.said else self.say)()

    def retell(self, twin):
        """Play only the survivors into a fresh chat, and never take anything back."""
        made = []
        for step in self.steps:
            if "values" in step:
                twin.call("patch", "/state", {"values": step["values"]})
                continue
            if "variants" in step:
                self.model.say(step["ran"])
                twin.site.resume()
                twin.regenerate()
                twin.site.pause()
            else:
                twin.send(step["ran"])
                twin.call("post", "/stop")
            made.append((step, twin.messages[-1]["id"]))
        # Sent last, so that every survivor is an older message and keeps its changes.
        twin.send("And now?")
        for step, message_id in made:
            path = f"/messages/{message_id}"
            if not step["text"]:
                twin.call("delete", path)
            else:
                twin.call("patch", path, {"text": step["text"], "hidden": bool(step.get("hidden"))})


@pytest.mark.parametrize("seed", range(8))
def test_after_any_rewinding_the_chat_equals_one_in_which_only_the_survivors_happened(
    seed, talk, chat, setting, model, site
):
    story = Story(chat, model, Random(seed))
    story.play(14)
    story.chat.say("And now?")
    prompt = model.asked("reply")[-1].messages

    twin = talk(settings=[setting])
    site.pause()
    story.retell(twin)
    site.resume()
    twin.wait()

    assert story.chat.state == twin.state
    assert story.chat.session.state == twin.session.state
    assert story.chat.texts == twin.texts
    assert prompt == model.asked("reply")[-1].messages
