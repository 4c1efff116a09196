import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from characters.models import ChatGroup, Persona, Preset
from chatsettings.models import ChatSetting
from rpstudio.accounts.models import Identity
from rpstudio.studio import revisions
from tests.chatting import make_group, make_persona, make_setting
from tests.studio.editing import Editor, signed_in, url_of

REUSABLE = {"visibility": "public", "allow_reuse": True}


def work_of(user, **sharing):
    setting = make_setting(user, **sharing)
    revisions.save(setting, {"name": "Zebra"}, publish=True)
    persona = make_persona(user, "Zebra text", name="Zebra", **sharing)
    Preset.objects.filter(pk=persona.preset_id).update(**sharing)
    rows = [setting, persona, persona.preset, make_group(user, persona, name="Zebra", **sharing)]
    for row in rows:
        revisions.save(row, {"name": "Zebra draft"})
    return rows


@pytest.mark.parametrize("visitor", ["stranger", "site_owner"])
@pytest.mark.parametrize("sharing", [{}, {"visibility": "public"}])
def test_what_is_not_shared_for_reuse_does_not_exist_for_others(request, ming, visitor, sharing):
    client = signed_in(request.getfixturevalue(visitor))
    for row in work_of(ming, **sharing):
        number = row.history.first().pk
        for page in (["change"], ["history"], ["delete"], ["revision", number]):
            assert client.get(url_of(row, *page)).status_code == 404
        for page in (["change"], ["delete"], ["duplicate"], ["discard"], ["restore", number]):
            assert client.post(url_of(row, *page), {"post": "yes"}).status_code == 404
        for query in ({}, {"whose": "others"}):
            assert "Zebra" not in client.get(url_of(type(row), "changelist"), query).text
    for model in (Persona, ChatGroup):
        assert "Zebra" not in client.get(url_of(model, "add")).text


def test_what_is_shared_for_reuse_can_be_read_and_picked_but_not_changed(ming, stranger):
    client, rows = signed_in(stranger), work_of(ming, **REUSABLE)
    for row in rows:
        listed = client.get(url_of(type(row), "changelist"), {"whose": "others"}).text
        page = client.get(url_of(row)).text
        assert all("Zebra" in text and "Zebra draft" not in text for text in (listed, page))
        assert "Unpublished" not in listed
        assert client.post(url_of(row), {"name": "Mine"}).status_code == 403
        assert client.post(url_of(row, "delete"), {"post": "yes"}).status_code == 403
        assert client.get(url_of(row, "history")).status_code == 404
        assert client.post(url_of(row, "discard")).status_code == 404
    Editor(stranger, ChatGroup).save(name="G", cast=[str(rows[1].pk)], settings=[str(rows[0].pk)])


def test_a_reusable_persona_does_not_name_its_private_settings(ming, stranger):
    persona = make_persona(ming, settings=[work_of(ming)[0]], **REUSABLE)
    assert "Zebra" not in signed_in(stranger).get(url_of(persona)).text


def test_another_creators_private_rows_cannot_be_picked_by_their_ids(ming, stranger):
    setting, persona, preset, _group = work_of(ming)
    assert not Editor(stranger, Persona).press(name="P", settings=[str(setting.pk)])
    assert not Editor(stranger, Persona).press(name="P", from_preset=preset.pk)
    assert not Editor(stranger, ChatGroup).press(name="G", cast=[str(persona.pk)])
    loading = signed_in(stranger).post(reverse("studio:convert-preset"), {"load": preset.pk})
    assert loading.status_code == 404


def test_a_mount_that_is_no_longer_shared_stays_through_a_save(ming, stranger):
    setting = make_setting(ming, **REUSABLE)
    persona = make_persona(stranger, settings=[setting])
    ChatSetting.objects.update(visibility="private")
    Editor(stranger, persona).save(tagline="Changed")
    assert persona.mounts.get().setting == setting


def test_autocomplete_offers_only_what_may_be_reused(ming, stranger):
    make_setting(ming)
    offered = [make_setting(ming, **REUSABLE), make_setting(stranger)]
    query = {"app_label": "characters", "model_name": "personamount", "field_name": "setting"}
    found = signed_in(stranger).get(reverse("studio:autocomplete"), query).json()["results"]
    assert {each["id"] for each in found} == {str(setting.pk) for setting in offered}


def test_identities_are_ones_own_and_one_is_the_default(ming, stranger):
    first = Identity.objects.create(owner=ming, name="Wen", is_default=True)
    assert signed_in(stranger).get(url_of(first)).status_code == 404
    Editor(ming, Identity).save(name="The captain", is_default=True)
    assert ming.identities.get(is_default=True).name == "The captain"


def test_the_studio_asks_a_visitor_to_sign_in(db):
    response = Client().get("/studio/", follow=True)
    assert response.request["PATH_INFO"] == reverse("account_login")


def test_lists_and_editors_cost_the_same_for_few_rows_as_for_many(ming):
    client, persona = signed_in(ming), make_persona(ming, settings=[make_setting(ming)])

    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(url_of(Persona, "changelist"))
            client.get(url_of(persona))
        return len(made)

    queries()
    few = queries()
    for number in range(12):
        persona.mounts.create(setting=make_setting(ming))
        persona.memory_blocks.create(label=f"block{number}")
        make_persona(ming)
    assert queries() == few


def test_staff_use_the_studio_like_anyone_else(site_owner):
    Editor(site_owner, Persona).save(name="Mira")
    assert "New persona" in signed_in(site_owner).get("/studio/").text


def test_every_editor_opens_for_staff(site_owner):
    client = signed_in(site_owner)
    for row in work_of(site_owner):
        pages = [url_of(type(row), "changelist"), url_of(type(row), "add")]
        pages += [url_of(row, page) for page in ("change", "history", "delete")]
        assert [client.get(page).status_code for page in pages] == [200] * len(pages)
    assert client.get(reverse("studio:recipes")).status_code == 200
