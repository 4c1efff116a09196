"""A preset or chat setting that is shared on its own is reviewed like anything listed."""

import pytest
from django.db import IntegrityError
from django.urls import reverse

from characters.models import Persona, Preset
from rpstudio.studio import revisions
from sessions.speaking.silence import explain_all
from sessions.stage import Stage
from tests.characters.test_gallery_policy import PUBLIC, set_policy
from tests.chatting import api_client, make_persona, make_setting
from tests.studio.editing import Editor, signed_in, url_of

NAME = "Tidewater"


@pytest.fixture(params=["preset", "setting"])
def part(request, ming):
    if request.param == "preset":
        return Preset.objects.create(owner=ming, name=NAME, source="Whisper.", **PUBLIC)
    row = make_setting(ming, injections=[{"template": "Whisper."}], **PUBLIC)
    row.name = NAME
    row.save()
    return row


def is_offered(part, user):
    client, meta = signed_in(user), part._meta
    pages = [
        reverse(f"studio:{meta.app_label}_{meta.model_name}_changelist") + "?whose=others",
        reverse("studio:characters_persona_add"),
    ]
    [answer] = {NAME in client.get(page).text for page in pages}
    return answer


def test_it_is_offered_only_between_approval_and_the_next_change(part, ming, stranger, site_owner):
    assert is_offered(part, stranger)
    set_policy(require_review=True)
    assert not is_offered(part, stranger)
    assert "once staff have reviewed it" in Editor(ming, part).page

    review = Editor(site_owner, part, "admin")
    assert "Whisper." in review.page
    review.save(verdict="approved")
    assert is_offered(part, stranger)
    assert "once staff have reviewed it" not in Editor(ming, part).page

    review = Editor(site_owner, part, "admin")
    revisions.save(type(part).objects.get(pk=part.pk), {"name": f"{NAME} II"}, publish=True)
    assert not review.press(verdict="approved")
    assert not is_offered(part, stranger)


def test_an_unreviewed_setting_cannot_be_mounted_by_its_id(ming, stranger):
    set_policy(require_review=True)
    url = f"/api/personas/{make_persona(stranger).pk}/chat-settings"
    body = {"chat_setting_ids": [str(make_setting(ming, **PUBLIC).pk)]}
    assert api_client(stranger).put(url, body, "application/json").status_code == 404


@pytest.mark.parametrize("closed", [{"visibility": "private"}, {"allow_reuse": False}])
def test_staff_do_not_read_one_that_is_not_offered(part, site_owner, closed):
    type(part).objects.filter(pk=part.pk).update(**closed)
    page = signed_in(site_owner).get(url_of(part, site="admin"), follow=True)
    assert "Whisper." not in page.text


def test_what_was_taken_down_stays_down_until_staff_reinstate_it(part, ming, stranger, site_owner):
    Editor(site_owner, part, "admin").save(verdict="down", reason="Breaks rule 2.")
    assert not is_offered(part, stranger)

    part.refresh_from_db()
    for row in (part, revisions.duplicate(part, ming)):
        editor = Editor(ming, row)
        assert "Breaks rule 2." in editor.page
        assert not editor.press("_publish", visibility="public")

    Editor(site_owner, part, "admin").save(verdict="")
    Editor(ming, part).save("_publish", visibility="public")
    assert is_offered(part, stranger)


def test_the_database_keeps_it_down_too(part):
    part.take_down()
    with pytest.raises(IntegrityError):
        type(part).objects.update(visibility="public")


@pytest.mark.parametrize("is_implicit", [False, True])
def test_a_persona_is_out_of_the_gallery_while_its_preset_is_down(ming, stranger, is_implicit):
    persona = make_persona(ming, **PUBLIC)
    Preset.objects.update(is_implicit=is_implicit, **PUBLIC)
    Preset.objects.get().take_down()
    assert "Staff took its preset down" in Editor(ming, persona).page

    def is_met():
        ways = (Persona.objects.open_to, Persona.objects.listed_for, Persona.objects.reusable_by)
        [answer] = {way(stranger).exists() for way in ways}
        return answer

    revisions.save(persona, {"tagline": "Harmless"}, publish=True)
    assert not is_met()
    revisions.save(persona, {"source": "You mend nets."}, publish=True)
    assert is_met()


def test_a_persona_stops_speaking_when_its_preset_is_taken_down(
    talk, model, ming, stranger, site_owner
):
    persona = make_persona(ming, **PUBLIC)
    Preset.objects.update(**PUBLIC)
    chat = talk(persona, user=stranger)
    Editor(site_owner, persona.preset, "admin").save(verdict="down")
    [reason] = explain_all(Stage.load(chat.session.pk)).values()
    assert reason.code == "taken-down"


def test_a_setting_that_is_down_has_no_effect_and_still_hides_what_it_hid(
    talk, model, ming, stranger, site_owner
):
    hiding = {"search": "key", "replace": "", "sourceType": "character", "targetChannels": ["user"]}
    setting = make_setting(ming, rules=[hiding], injections=[{"template": "Whisper."}], **PUBLIC)
    persona = make_persona(stranger, settings=[setting], **PUBLIC)
    chat = talk(persona, user=site_owner)
    model.say("A key.", purpose="reply")
    for verdict in ("approved", "down", ""):
        Editor(site_owner, setting, "admin").save(verdict=verdict)
        chat.say("Hello")
        assert ("Whisper." in model.asked("reply")[-1].text) == (verdict != "down")
        assert ("so it has no effect" in Editor(stranger, persona).page) == (verdict == "down")
        assert chat.texts[1] == "A ."
