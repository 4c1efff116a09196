"""The main pages, with the starters in them, pass axe's checks and fit a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from characters.models import Persona
from characters.starters import install_starters

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    "device",
    [{"color_scheme": "light"}, {"color_scheme": "dark", "phone": True, "locale": "zh-CN"}],
    ids=["desktop", "phone"],
)
def test_the_main_pages(open_page, ming, talk, device):
    install_starters()
    persona = Persona.objects.get(name__startswith="Corvin")
    chat = talk(persona)
    chat.say("Hello")
    addresses = ["/", persona.get_absolute_url(), "/chats/", "/import/", chat.url]
    addresses += [f"{chat.url}options/", f"{chat.url}behaviour/"]

    page, found = open_page(ming, bypass_csp=True, **device), {}
    for address in addresses:
        page.goto(address)
        violations = Axe().run(page).response["violations"]
        found[address] = [(each["id"], each["nodes"][0]["html"]) for each in violations]
        assert page.evaluate("document.documentElement.scrollWidth <= screen.width"), address
    assert {address: faults for address, faults in found.items() if faults} == {}
