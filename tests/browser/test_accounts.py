import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rpstudio.accounts.models import Invitation, SitePolicy, User

pytestmark = pytest.mark.browser

PASSWORD = "a lantern by the door"


def check(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
    found = Axe().run(page)
    assert not found.violations_count, found.generate_report()


@pytest.mark.parametrize("phone", [False, True])
def test_a_newcomer_arrives_settles_in_and_leaves(open_page, site_owner, phone):
    SitePolicy.objects.create(rules="Be kind to the people in your rooms.")
    invitation = Invitation.objects.create(note="Wren", made_by=site_owner)
    scheme = "dark" if phone else "light"
    page = open_page(None, invitation.get_absolute_url(), phone=phone, color_scheme=scheme)
    check(page, "sign-up")
    page.get_by_label("Username").fill("wren")
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    expect(page).to_have_url(re.compile(r"\d/$"))

    page.goto("/account/")
    page.get_by_role("link", name="New identity").click()
    page.get_by_label("Name").fill("Captain Wren")
    page.get_by_label("Description").fill("Sails the mail boat, and reads the postcards.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="Captain Wren")).to_contain_text("In new chats")
    check(page, "account")

    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("What is the token for?").fill("My script")
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("status")).to_contain_text("rp_")
    check(page, "tokens")

    page.goto("/account/delete/")
    check(page, "delete")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Delete it for good").click()
    expect(page.get_by_role("status")).to_contain_text("has been deleted")
    check(page, "sign-in")
    assert not User.objects.filter(username="wren").exists()
