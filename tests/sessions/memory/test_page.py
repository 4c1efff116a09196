import pytest

from sessions.status.models import Cell, Change, Consent
from tests.chatting import make_setting
from tests.sessions.memory.test_memory import faithful, kept
from tests.sessions.status.characters import make_wren, noting, open_room, prompt, saying, status


@pytest.fixture
def wren(stranger, model):
    model.always(faithful, purpose="memory")
    return make_wren(stranger, "key: plot, scope: person, visible: never")


@pytest.fixture
def page(client, ming, wren):
    client.force_login(ming)

    def send(**form):
        address = f"/memory/{wren.pk}/"
        return (client.post(address, form, follow=True) if form else client.get(address)).text

    return send


def test_a_person_reads_what_is_kept_about_them_and_nothing_else(
    site, talk, model, wren, page, client, ming, stranger
):
    model.say(saying("plot: ARSON"))
    model.say(noting(memory="<b>PICNIC</b>", impression="BEES"), purpose="memory")
    talk(wren).say("Hello")
    talk(wren, user=stranger).say("GOATS")
    room = open_room(site, wren, ming, stranger)
    room.say("ATTIC")
    room.as_user(stranger).say("SHED")

    text = page()
    assert all(word in text for word in ("&lt;b&gt;PICNIC", "BEES", "ATTIC"))
    assert not any(word in text for word in ("ARSON", "GOATS", "SHED"))
    assert f"/memory/{wren.pk}/" in client.get("/memory/").text


def test_a_persona_that_a_person_has_never_met_has_no_page(client, ming, wren):
    assert client.get(f"/memory/{wren.pk}/").status_code == 302
    client.force_login(ming)
    assert client.get(f"/memory/{wren.pk}/").status_code == 404
    assert "No character remembers" in client.get("/memory/").text


def test_a_correction_is_used_outlasts_a_rewind_and_is_built_on(talk, model, wren, page):
    chat = talk(wren)
    asked = chat.say("I keep BEES")
    page(**{"save": "all-impression", "all-impression-text": "WASPS"})
    page(**{"save": f"{(name := f'{chat.session.seats.get().pk}-memory')}", f"{name}-text": "TEA"})
    chat.do("patch", f"/messages/{asked}", {"text": "I keep HENS"})
    chat.do("post", f"/messages/{asked}/rewind")
    assert kept(chat) == ("TEA", "WASPS")

    chat.say("And GOATS")
    assert "- impression: WASPS" in prompt(model)
    assert kept(chat) == ("TEA GOATS", "WASPS GOATS")


def test_a_text_that_is_too_long_is_refused_and_kept_in_the_form(talk, wren, page):
    chat = talk(wren)
    chat.say("BEES")
    text = page(**{"save": "all-impression", "all-impression-text": "x" * 301})
    assert "at most 300 characters" in text
    assert "x" * 301 in text
    assert status(chat)["impression"] == "BEES"

    page(**{"save": "all-impression", "all-impression-text": "x\r\n" * 150})
    assert len(status(chat)["impression"]) == 299


def test_an_update_under_way_does_not_bring_back_what_was_erased(talk, model, wren, page):
    chat = talk(wren)
    chat.say("BEES")
    gate = model.hold("", noting(impression="BEES GOATS"), purpose="memory")
    chat.send("GOATS")
    gate.wait()
    page(erase="all-impression")
    gate.release()
    chat.wait()
    assert kept(chat) == ("BEES GOATS", "")


def test_erasing_everything_leaves_no_version_behind_and_spares_others(
    talk, model, wren, page, stranger
):
    theirs = talk(wren, user=stranger)
    theirs.say("GOATS")
    chat = talk(wren)
    model.say(saying("favor: +5", "plot: BEES"))
    chat.say("BEES")
    page(forget="")

    assert status(chat) == {"memory": "", "impression": "", "nickname": "", "favor": 50}
    assert "BEES" not in str([*Cell.objects.values(), *Change.objects.values()])
    assert kept(theirs) == ("GOATS", "GOATS")


def test_sharing_with_rooms_is_off_until_it_is_chosen(talk, wren, page):
    talk(wren)
    assert "Allow it in rooms" in page()
    assert "Keep it private" in page(share="yes")
    page(share="no")
    assert not Consent.objects.exists()


def test_what_was_learned_after_a_correction_survives_a_renewal(talk, wren, page):
    chat = talk(wren)
    first = chat.say("BEES")
    page(erase="all-impression")
    chat.say("GOATS")
    chat.do("patch", f"/messages/{first}", {"text": "HENS"})
    assert kept(chat) == ("HENS GOATS", "GOATS")


def test_what_a_rule_hides_from_a_person_is_not_shown_as_a_memory(talk, model, wren, page):
    rules = [
        {"search": r"\[.*?\]", "replace": "", "sourceType": source, "targetChannels": ["user"]}
        for source in ("user", "character")
    ]
    wren.mounts.create(setting=make_setting(wren.owner, rules=rules), position=0)
    chat = talk(wren)
    model.say("Have some TEA [with POISON] and CAKE")
    chat.say("I keep BEES [and WASPS]")
    assert kept(chat) == ("BEES WASPS TEA CAKE", "BEES WASPS")
    assert "POISON" not in page()


def test_a_whisper_in_a_room_reaches_nobody_elses_page(site, model, wren, ming, stranger):
    replace = '{{if ReaderName == "stranger"}}$0{{end}}'
    rule = {"search": "^psst.*", "replace": replace, "sourceType": "user"}
    setting = make_setting(stranger, rules=[rule | {"targetChannels": ["user"]}])
    wren.mounts.create(setting=setting, position=0)
    room = open_room(site, wren, ming, stranger)
    room.as_user(stranger).say("psst, ming is a THIEF")
    room.say("I keep BEES")
    assert "THIEF" in prompt(model)
    assert "THIEF" not in "".join(asked.text for asked in model.asked("memory"))
    assert status(room)["impression"] == "BEES"
