"""A chat's name, scene, note, model and personal settings."""

import pytest

from sessions.models import Entry, Session
from tests.chatting import api_client, make_persona, make_setting


@pytest.fixture
def visitor(talk, stranger):
    """Ming's chat with somebody else's persona."""
    return talk(make_persona(stranger, visibility="public"))


def test_a_private_persona_and_another_persons_chat_do_not_exist(talk, ming, stranger):
    chat, body = talk(), {"persona_id": str(make_persona(ming).pk)}
    assert api_client(stranger).post("/api/sessions", body, "application/json").status_code == 404
    chat.as_user(stranger).call("get", status=404)


def test_a_malformed_request_names_the_place(ming):
    answer = api_client(ming).post("/api/sessions", {"persona_id": "x"}, "application/json")
    assert (answer.status_code, answer.json()["problems"][0]["path"]) == (422, "persona_id")


def test_scene_patches_add_up_and_a_null_takes_one_out(talk):
    chat = talk(scene={"privateAfterthought": False})
    chat.call("patch", "", {"scene": {"memory": {"update": "reply"}}})
    assert chat.info["scene"] == {"privateAfterthought": False, "memory": {"update": "reply"}}
    chat.call("patch", "", {"scene": {"privateAfterthought": None}})
    assert chat.info["scene"] == {"memory": {"update": "reply"}}


@pytest.mark.parametrize(
    ("scene", "code"),
    [({"batchMS": 1}, "scene.unknown-key"), ({"engine": "character"}, "preset.kind-mismatch")],
)
def test_a_bad_scene_starts_no_chat(ming, scene, code):
    body = {"persona_id": str(make_persona(ming).pk), "scene": scene}
    answer = api_client(ming).post("/api/sessions", body, "application/json")
    assert (answer.status_code, answer.json()["problems"][0]["code"]) == (422, code)
    assert not Session.objects.exists()


def test_a_visitor_may_make_a_chat_cheaper_and_undo_that_but_no_more(visitor):
    def budget(tokens, **expected):
        scene = {"context": {"standard": {"maxTokens": tokens}}}
        return visitor.call("patch", "", {"scene": scene}, **expected)

    budget(8000)
    assert "context.standard.maxTokens" in budget(500_000, status=422)["detail"]
    assert budget(None)["scene"] == {}


def test_the_behaviour_page_shows_where_a_value_comes_from_and_saves(talk, ming, client):
    chat = talk(make_persona(ming, scene={"privateAfterthought": False}))
    client.force_login(ming)
    assert "From the persona" in client.get(f"{chat.url}behaviour/").text
    client.post(f"{chat.url}behaviour/", {"scene-privateAfterthought": "true"})
    assert chat.info["scene"] == {"privateAfterthought": True}


def test_the_behaviour_page_shows_a_refusal_beside_its_option(visitor, ming, client):
    client.force_login(ming)
    page = client.post(f"{visitor.url}behaviour/", {"scene-context.standard.maxTokens": 500_000})
    assert list(page.context["form"].errors) == ["context.standard.maxTokens"]
    assert visitor.info["scene"] == {}


def test_the_options_page_sets_who_i_play_the_note_and_the_profile(talk, ming, client, model):
    chat = talk(source="You talk with {{User}}.")
    identity = ming.identities.create(name="Captain", description="Has one boot.")
    profile = ming.sampling_profiles.create(name="Cool", temperature=0.2)
    client.force_login(ming)
    form = {"identity": identity.pk, "note": "It is raining.", "profile": profile.pk}
    assert client.post(f"{chat.url}options/", form).status_code == 302

    chat.say("Hello")
    request = model.requests[-1]
    for expected in ("You talk with Captain.", "Has one boot.", "It is raining."):
        assert expected in request.text
    assert request.body["temperature"] == 0.2
    assert chat.messages[0]["sender"] == "Captain"


def test_another_persons_profile_cannot_steer_a_reply(talk, stranger):
    profile = stranger.sampling_profiles.create(name="Theirs")
    talk().call("post", "/regenerate", {"profile_id": profile.pk}, status=404)


@pytest.mark.parametrize(("where", "elsewhere"), [("here", "rain"), ("everywhere", "snow")])
def test_my_own_setting_runs_in_one_chat_or_in_all(talk, ming, client, where, elsewhere):
    setting = make_setting(ming, rules=[{"search": "rain", "replace": "snow"}])
    one, other = talk(greetings=["rain"]), talk(greetings=["rain"])
    client.force_login(ming)
    client.post(f"{one.url}options/", {where: [setting.pk]})
    assert (one.texts, other.texts) == (["snow"], [elsewhere])


def test_my_own_setting_cannot_print_a_creators_hidden_field(talk, ming, stranger, client):
    plot = {"id": "plot", "displayName": "Plot", "type": "text", "visibility": "hidden"}
    theirs = make_setting(stranger, fields=[plot | {"defaultValue": "poison"}])
    chat = talk(make_persona(stranger, settings=[theirs], greetings=["Tea?"], visibility="public"))
    mine = make_setting(ming, rules=[{"search": "Tea", "replace": "{{plot}}"}])
    client.force_login(ming)
    client.post(f"{chat.url}options/", {"here": [mine.pk]})
    assert "poison" not in chat.texts[0]


def test_settings_mount_in_order_and_only_ones_own(talk, ming, stranger):
    persona = make_persona(ming, greetings=["a"])
    first, second = (
        make_setting(ming, rules=[{"search": old, "replace": new}]) for old, new in ("ab", "bc")
    )

    def mount(*settings):
        body = {"chat_setting_ids": [str(setting.pk) for setting in settings]}
        url = f"/api/personas/{persona.pk}/chat-settings"
        return api_client(ming).put(url, body, "application/json").status_code

    chat = talk(persona)
    assert (mount(first, second), chat.texts) == (200, ["c"])
    assert (mount(second, first), chat.texts) == (200, ["b"])
    assert (mount(make_setting(stranger)), chat.texts) == (404, ["b"])


def test_deleting_a_chat_mid_reply_leaves_nothing(talk, model, site):
    gate, chat = model.hold("Half"), talk()
    chat.send("Hello")
    gate.wait()
    chat.call("delete")
    site.wait_for_jobs()
    assert not Entry.objects.exists()


class TestASlowRule:
    RULE = {"title": "Greedy", "search": r"^(\w+\s?)+\1$", "replace": ""}
    TEXT = "a" * 60 + "!"

    def test_its_creator_is_told_which_and_reads_on_without_it(self, talk, ming, socket):
        chat = talk(settings=[make_setting(ming, rules=[self.RULE])], greetings=[self.TEXT])
        [item] = socket(chat).items.values()
        assert (item["slow_rules"], chat.texts) == (["Greedy"], [self.TEXT])

    def test_others_get_a_notice_until_a_retry_succeeds(self, talk, stranger, socket):
        setting = make_setting(stranger, rules=[self.RULE])
        persona = make_persona(
            stranger, settings=[setting], greetings=[self.TEXT], visibility="public"
        )
        chat = talk(persona)
        [item] = socket(chat).items.values()
        assert (item["withheld"], item["html"], "slow_rules" in item) == (True, "", False)
        assert chat.call("get", f"/messages/{item['id']}/source") == {"text": "⟦1⟧"}

        setting.document["regexEntries"][0]["search"] = "!"
        setting.save()
        chat.do("post", f"/messages/{item['id']}/retry-rules")
        assert chat.texts == ["a" * 60]
