"""Connecting a model, searching and building knowledge, as a person does them."""

import pytest
from playwright.sync_api import expect

from characters.knowledge.models import KnowledgeBase
from rpstudio.llm.local import supervisor
from rpstudio.llm.models import ChatModel
from tests.llm.test_built_in import STAND_IN, needs_the_extra, status
from tests.sessions.recall.pasts import give_past

pytestmark = pytest.mark.browser


def test_the_owner_connects_a_provider(open_page, site_owner, other_model):
    other_model.models = [{"id": "lantern-large"}, {"id": "lantern-small"}]
    page = open_page(site_owner, "/models/setup/", phone=True)
    page.get_by_label("Another OpenAI-compatible server").check()
    page.get_by_label("Address").fill(other_model.url)
    page.get_by_label("API key").fill("sk-typed-once")
    page.get_by_role("button", name="List its models").click()
    page.get_by_role("button", name="lantern-small").click()

    other_model.fail(402)
    page.get_by_role("button", name="Test and save").click()
    expect(page.get_by_text("out of credit")).to_be_visible()
    page.get_by_role("button", name="Test and save").click()
    expect(page.get_by_text("It works: lantern-small")).to_be_visible()
    assert ChatModel.objects.get(is_default=True).provider.key == "sk-typed-once"
    expect(page.get_by_label("API key")).to_have_value("")


@needs_the_extra
def test_with_no_provider_the_built_in_model_loads_and_answers(
    open_page, talk, ming, model, monkeypatch, tmp_path, request
):
    for name in model.environment:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", STAND_IN)
    monkeypatch.setenv("RPSTUDIO_LOCAL_MODEL", str(tmp_path))
    request.addfinalizer(supervisor.stop)
    chat = talk()
    page = open_page(ming, chat.url)
    expect(page.locator("[data-built-in]")).to_be_attached()
    expect(page.locator("[data-phase]")).to_have_count(0, timeout=60_000)
    chat.say("Hello")
    assert chat.texts == ["Hello", str(status().pid)]


def test_a_search_leads_to_an_old_message(open_page, talk, ming):
    give_past(talk().id, ["The cellar key is brass.", *[f"Wave {n}." for n in range(200)]])
    page = open_page(ming, "/chats/search/")
    page.get_by_role("searchbox").fill("keys")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="The cellar key is brass.").click()
    page.wait_for_url("**/?at=*")
    expect(page.get_by_text("The cellar key is brass.").last).to_be_in_viewport()


def test_a_creator_uploads_a_document_and_tries_it(open_page, ming):
    base = KnowledgeBase.objects.create(owner=ming, name="Lore")
    page = open_page(ming, f"/studio/knowledge/knowledgebase/{base.pk}/change/")
    notes = {"name": "ferry.md", "mimeType": "text/markdown", "buffer": b"It leaves at nine."}
    page.get_by_label("Upload documents").set_input_files(notes)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text("Added ferry.md.")).to_be_visible()
    page.get_by_label("Try a question").fill("When does it leave?")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("leaves")
