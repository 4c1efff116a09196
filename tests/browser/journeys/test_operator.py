"""An operator opens a site to a friend. Moving it between databases is in `tests/hosted`."""

import re

import pytest
from django.core import mail
from django.utils import translation
from django.utils.translation import gettext as _
from playwright.sync_api import expect

from rpstudio.accounts.ownership import owner_link
from rpstudio.llm.local import supervisor
from tests.accounts.conftest import PASSWORD, with_mail  # noqa: F401
from tests.chatting import make_persona

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("with_mail")]


def submit(page, **fields):
    for name, value in fields.items():
        page.locator(f"[name='{name.replace('__', '-')}']").fill(value)
    with page.expect_navigation():
        page.locator("main button.primary, [name=_save]").first.click()


def mailed_link():
    return re.search(r"http://\S+", mail.outbox[-1].body)[0]


@pytest.fixture(params=[("en", False), ("zh-hans", True)], ids=["en-desktop", "zh-phone"])
def visit(request, open_page):
    language, phone = request.param
    with translation.override(language):
        yield lambda address: open_page(None, address, phone=phone, locale=language)


@pytest.fixture
def look(shot):
    def look_at(page, name):
        shot(page, name, full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name

    return look_at


def test_from_the_owners_link_to_a_friends_spent_quota(visit, look, model, monkeypatch):
    for name in model.environment:
        monkeypatch.delenv(name)
    monkeypatch.setattr(supervisor, "is_installed", lambda: False)
    owner = visit(owner_link())
    submit(owner, username="ada", password1=PASSWORD, password2=PASSWORD)
    owner.goto("/models/dashboard/")
    look(owner, "no-calls-yet")

    owner.goto("/admin/llm/provider/add/")
    owner.locator("[name=chat_models-0-is_default]").check()
    look(owner, "provider")
    first_model = {"chat_models__0__name": "Lantern", "chat_models__0__model_id": model.name}
    submit(owner, name="Next door", address=model.url, key=model.key, **first_model)
    owner.goto("/models/setup/")
    expect(owner.locator(".lede")).to_contain_text("Lantern")
    look(owner, "connected")
    owner.goto("/admin/accounts/invitation/add/")
    submit(owner, note="Wren")
    look(owner, "invitations")

    friend = visit(owner.locator("code.select-all").inner_text())
    submit(friend, username="wren", email="wren@example.org", password1="short")
    look(friend, "weak-password")
    submit(friend, password1=PASSWORD)
    look(friend, "look-in-your-mail")
    friend.goto(mailed_link())
    look(friend, "confirm")
    submit(friend)
    owner.reload()
    expect(owner.get_by_text(_("It no longer works."))).to_be_visible()

    make_persona(None, visibility="public")
    friend.reload()
    friend.get_by_role("link", name="Isolde").click()
    with friend.expect_navigation():
        friend.get_by_role("button", name=_("Start a chat")).click()
    say(friend, "Is the lamp lit?")
    expect(friend.locator("#messages")).to_contain_text("All right.")
    assert model.asked("reply")[0].headers["authorization"] == f"Bearer {model.key}"
    owner.goto("/admin/llm/policy/")
    look(owner, "quotas")
    submit(owner, person_tokens="5000")
    say(friend, "And now?")
    expect(friend.locator("#failure")).to_contain_text("UTC")
    look(friend, "quota-spent")
    friend.goto("/models/usage/")
    expect(friend.get_by_role("cell").first).to_have_text("1")
    look(friend, "usage")
    owner.goto("/models/dashboard/")
    expect(owner.get_by_role("rowheader", name="wren")).to_be_visible()
    look(owner, "dashboard")

    forgetful = visit("/accounts/password/reset/")
    submit(forgetful, email="wren@example.org")
    look(forgetful, "reset-sent")
    forgetful.goto(mailed_link())
    look(forgetful, "new-password")
    submit(forgetful, password1="a kettle on the hob", password2="a kettle on the hob")
    look(forgetful, "password-changed")
    forgetful.locator("main").get_by_role("link", name=_("Sign in")).click()
    look(forgetful, "sign-in")
    submit(forgetful, login="wren@example.org", password="a kettle on the hob")
    forgetful.goto("/accounts/password/change/")
    look(forgetful, "change-password")
    submit(forgetful, oldpassword="a kettle on the hob", password1=PASSWORD, password2=PASSWORD)
    expect(forgetful).to_have_url(re.compile("/account/$"))
    look(forgetful, "account")
    forgetful.goto(mailed_link())
    expect(forgetful.get_by_role("link", name=_("Ask for a new link"))).to_be_visible()
    look(forgetful, "used-link")


def say(page, text):
    page.locator("#box").fill(text)
    page.get_by_role("button", name=_("Send"), exact=True).click()
