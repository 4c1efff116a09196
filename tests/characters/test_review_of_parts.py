"""A preset or chat setting that is shared on its own waits for review like anything listed."""

import pytest
from django.urls import reverse

from characters.models import Preset
from rpstudio.studio import revisions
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
