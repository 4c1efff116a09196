"""A creator who does not program starts from a recipe, adds a rule, and rehearses both."""

import re

import pytest
from django.utils import translation
from django.utils.translation import gettext as _
from playwright.sync_api import expect

from tests.browser.test_setting_editor import Editor
from tests.chatting import make_persona

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(("language", "phone"), [("en", False), ("zh-hans", True)])
def test_a_mechanism_is_built_and_rehearsed(open_page, shot, ming, language, phone):
    persona = make_persona(ming)
    page = open_page(ming, "/studio/", phone=phone, locale=language)
    editor = Editor(page)
    with translation.override(language):
        page.locator(".shelves").get_by_role("link", name=_("Recipes")).click()
        shot(page, "recipes")
        page.get_by_role("link", name=_("Option menu")).click()
        expect(page.locator(".option")).to_have_count(2)
        shot(page, "options", full_page=True)
        page.go_back()
        page.get_by_role("link", name=_("One-time event")).click()
        page.get_by_label(_("Mount it on")).select_option(label=persona.name)
        editor.press(_("Use this recipe"))
        expect(editor.bench.get_by_text(_("Passes"), exact=True)).to_be_visible()
        shot(page, "editor")

        row = editor.add(_("Rules"), _("Add a rule"), {_("Title"): "Gift", _("Look for"): "[gift]"})
        expect(row).to_contain_text(r"\[gift\]")
        shot(page, "brackets")
        editor.set(row, _("Look for"), r"\[gift\]")
        row.get_by_label(_("Replace it with")).click()
        row.get_by_role("button", name=_("Add to %(label)s") % {"label": _("Affection")}).click()
        expect(row.get_by_label(_("Replace it with"))).to_have_value(re.compile(r"\+1}}$"))
        shot(page, "rule")

        editor.say(_("Ming"), "For you. [gift]")
        expect(editor.bench.locator(".notice")).to_contain_text("Gift")
        shot(page, "wrong-speaker")
        editor.say(_("Mira"), "And for you. [gift]")
        expect(editor.bench).to_contain_text("20 → 21")
        shot(page, "played")

        editor.tab(_("Fields"))
        editor.rows.first.locator("[data-open]").click()
        editor.set(editor.rows.first, _("Highest"), "50")
        editor.bench.locator("[data-load]").click()
        expect(editor.bench.locator(".notice.error", has_text="“50”")).to_have_count(1)
        shot(page, "failing-test")
        editor.set(editor.rows.first, _("Highest"), "100")
        editor.save()
    gift = persona.mounts.get().setting.document["regexEntries"][-1]
    assert (gift["title"], "speech" in gift["targetChannels"]) == ("Gift", True)
