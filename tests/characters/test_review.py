"""Whatever a listed persona or group draws on is read by staff before anyone is shown it."""

from types import SimpleNamespace

import pytest
from django.utils import translation

from characters import dossier
from characters.knowledge.models import KnowledgeEntry
from characters.knowledge.writing import delete_entry, save_entries
from characters.models import ChatGroup, Persona
from rpstudio.studio import revisions
from tests.characters.knowledge.test_knowledge import knowing, make_base
from tests.chatting import api_client, make_group, make_setting
from tests.studio.editing import Editor, url_of


@pytest.fixture
def work(ming, stranger):
    """A public persona and a public group that casts it, which share another creator's setting."""
    setting = make_setting(
        stranger, injections=[{"template": "Whisper."}], visibility="public", allow_reuse=True
    )
    base, shared = make_base(ming, Ferry="At nine."), {"visibility": "public"}
    persona = knowing(ming, base, settings=[setting])
    revisions.save(persona, {"memory_blocks": [block("Salt.")]})
    Persona.objects.update(
        **shared, scene={"toolcall": {"narrative": {"replyerInstructions": "Rhyme."}}}
    )
    group = make_group(ming, persona, settings=[setting], opening="Rain.", **shared)
    return SimpleNamespace(**locals())


def block(text):
    return {"label": "sea", "title": "", "description": "", "text": text}


def publish(row, **changes):
    revisions.save(row, changes, publish=True)


def mount_by_api(work, *settings):
    body = {"chat_setting_ids": [str(each.pk) for each in settings]}
    url = f"/api/personas/{work.persona.pk}/chat-settings"
    assert api_client(work.ming).put(url, body, "application/json").status_code == 200


CHANGES = {
    "persona": lambda w: publish(w.persona, greetings=["New."]),
    "preset": lambda w: publish(w.persona.preset, source="New."),
    "setting": lambda w: publish(w.setting, document=w.setting.document | {"description": "New."}),
    "setting deleted": lambda w: w.setting.delete(),
    "mounted by the API": lambda w: mount_by_api(w, w.setting, make_setting(w.ming)),
    "unmounted by the API": mount_by_api,
    "mounted by an import": lambda w: w.persona.mounts.create(setting=make_setting(w.ming)),
    "block from an import": lambda w: w.persona.memory_blocks.create(label="new"),
    "entry added": lambda w: save_entries(w.base, [KnowledgeEntry(title="Inn", text="New.")]),
    "entry edited": lambda w: Editor(w.ming, w.base.entries.get()).save(text="New."),
    "entry deleted": lambda w: delete_entry(w.base.entries.get()),
    "base deleted": lambda w: w.base.delete(),
}


def approved():
    return [kind.objects.get().is_approved for kind in (Persona, ChatGroup)]


def approve_all():
    for kind in (Persona, ChatGroup):
        kind.objects.update(is_approved=True)


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_any_part_ends_approval_and_a_review_that_missed_it(work, site_owner, change):
    review = Editor(site_owner, work.persona, "admin")
    approve_all()
    CHANGES[change](work)
    assert approved() == [False, False]
    assert not review.press(verdict="approved")
    assert "changed while you read" in review.page


def test_drafts_trials_and_sharing_leave_it_approved(work):
    approve_all()
    revisions.save(work.setting, {"name": "Drafted"})
    Editor(work.ming, work.persona).save("_try", tagline="Drafted", allow_reuse=True)
    Editor(work.ming, work.group).save("_try")
    Editor(work.ming, work.base).save()
    assert all(kind.objects.get(trial_of=None).is_approved for kind in (Persona, ChatGroup))


def test_staff_read_every_part_and_no_draft(work, site_owner):
    revisions.save(work.persona, {"tagline": "Drafted"})
    for row in (work.persona, work.group):
        review = Editor(site_owner, row, "admin")
        for text in ("You keep a lighthouse.", "Whisper.", "At nine.", "Salt.", "Rhyme."):
            assert review.page.count(text) == 1
        assert "Drafted" not in review.page
        review.save(verdict="approved")
    assert approved() == [True, True]


def test_a_long_one_has_pages_and_one_digest(work, site_owner, monkeypatch):
    whole = dossier.dossier_of(work.group)
    monkeypatch.setattr(dossier, "PAGE_CHARACTERS", 100)
    pages = [dossier.dossier_of(work.group, n) for n in dossier.dossier_of(work.group).pages]
    assert len(pages) > 1
    assert [section for page in pages for section in page.sections] == whole.sections
    with translation.override("zh-hans"):
        assert dossier.dossier_of(work.group, 2).digest == whole.digest
    client = Editor(site_owner, work.group, "admin").client
    assert "Whisper." in client.get(url_of(work.group, site="admin"), {"page": len(pages)}).text
