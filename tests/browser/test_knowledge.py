import pytest
from playwright.sync_api import expect

from tests.characters.knowledge.test_knowledge import make_base
from tests.studio.editing import url_of

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("phone", [False, True])
def test_a_base_is_edited_as_source_and_restored(open_page, ming, phone):
    page = open_page(ming, url_of(make_base(ming, Ferry="At nine.")), phone=phone)
    page.get_by_role("tab", name="Source").click()
    source = page.locator("[name=json]")
    expect(source).not_to_have_value("")
    source.fill(source.input_value().replace("Ferry", "Boat").replace("Lore", "Port"))
    page.get_by_role("tab", name="Entries").click()
    expect(page.locator("[name=name]")).to_have_value("Port")
    expect(page.get_by_text("listed here once you save")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("link", name="Boat")).to_be_visible()
    page.locator(".toolbar").get_by_role("link", name="History").click()
    page.locator(".saves a").nth(1).click()
    page.get_by_role("button", name="Restore this version").click()
    expect(page.get_by_role("link", name="Ferry")).to_be_visible()
