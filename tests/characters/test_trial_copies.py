"""The copy behind “Try it” keeps in step with its original, for its creator and for staff."""

import pytest

from characters.models import ChatGroup, Persona
from characters.studio.trials import with_drafts
from rpstudio.studio import revisions
from sessions.moderation import reporting
from sessions.starting import start_session
from tests.chatting import make_group, make_persona, make_setting
from tests.studio.editing import Editor


def tried(row, **draft):
    revisions.save(row, draft or {"tagline": "Drafted"})
    trial = with_drafts(type(row).objects.get(pk=row.pk))
    assert trial.trial_of == row
    return trial


@pytest.fixture(params=[Persona, ChatGroup])
def original(request, ming):
    persona = make_persona(ming, visibility="public")
    return persona if request.param is Persona else make_group(ming, persona, visibility="public")


def test_the_staffs_rating_reaches_the_copy(original, site_owner):
    trial = tried(original)
    for rated in ("mature", ""):
        Editor(site_owner, original, "admin").save(rated=rated)
        assert trial.is_mature == bool(rated)


def test_a_report_shows_the_copy_and_names_the_original(original):
    report = reporting.about_creation(tried(original))
    assert (report.persona or report.group) == original
    assert "Drafted" in report.snapshot


def test_a_report_of_its_message_names_the_original(ming):
    persona = make_persona(ming, visibility="public")
    chat = start_session(ming, tried(persona, greetings=["Drafted."]))
    assert reporting.about_message(chat, chat.session.entries.get().pk).persona == persona


@pytest.mark.parametrize("visibility", ["private", "public"])
def test_it_follows_a_part_that_only_the_draft_mounts(original, ming, visibility):
    setting = make_setting(ming, visibility=visibility)
    trial = tried(original, settings=[str(setting.pk)])
    for name in ("Second", "Third"):
        revisions.save(setting, {"name": name})
        assert trial.mounts.get().setting.name == name
