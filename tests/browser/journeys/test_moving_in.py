"""Someone brings a card, its lorebook and a chat from SillyTavern, and plays on."""

from itertools import count

import pytest
from django.utils import translation
from playwright.sync_api import expect

from tests.transfer.making import as_bytes, book, card, jsonl, line, png, script

pytestmark = pytest.mark.browser

ALWAYS, LORE = "The harbour is called Saltmere.", "The bell rings only for the drowned."
CARD = card(
    description="{{char}} mends nets for {{user}}.{{.coins = 20}}",
    post_history_instructions="{{if {{.coins < 19}}}}{{user}} is short of money.{{/if}}",
    extensions={
        "talkativeness": "0.5",
        "depth_prompt": {"prompt": "", "depth": 4, "role": "system"},
        "regex_scripts": [script(r"/\[fare\]/g", "{{.coins -= 1}}🪙", markdownOnly=True)],
    },
)
WORLD = book(
    {"uid": 0, "key": [], "comment": "Harbour", "content": ALWAYS, "constant": True},
    {"uid": 1, "key": ["bell"], "comment": "Bell", "content": LORE, "position": 0},
)
CHAT = jsonl(
    line("*She looks up from the net.* Mind the ropes, {{user}}.", send_date=1_750_000_000_000),
    line("Is the ferry in?", "Tam", is_user=True),
    line("It is at the steps.", swipes=["It sank last night.", "It is at the steps."], swipe_id=1),
    user_name="Tam",
    chat_metadata={"note_prompt": "", "note_interval": 1, "note_depth": 4, "tainted": True},
)
FILES = {
    "Wren - 2025-06-15.jsonl": CHAT,
    "Wren.png": png(chara=CARD),
    "Saltmere.json": as_bytes(WORLD),
    "Orla.png": png(chara=card(name="Orla"))[:90],
}


@pytest.mark.parametrize(("language", "phone"), [("en", False), ("zh-hans", True)])
def test_moving_in(open_page, ming, model, shot, language, phone):
    def word(english):
        with translation.override(language):
            return translation.gettext(english)

    def press(english, role="button"):
        page.get_by_role(role, name=word(english), exact=True).first.click()

    def answered(action, fare=""):
        """Returns the reply, and all that the model was sent for it."""
        model.say(reply := f"Answer {next(numbers):02}.{fare}", purpose="reply")
        action()
        expect(said.last).to_have_text(reply.replace("[fare]", "🪙"))
        expect(page.locator("#tail")).to_be_visible()
        return reply, model.asked("reply")[-1].text

    page = open_page(ming, phone=phone, locale={"en": "en-GB", "zh-hans": "zh-CN"}[language])
    page.on("dialog", lambda dialog: dialog.accept())
    press("Import", "link")
    shot(page, "import", full_page=True)
    page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": data} for name, data in FILES.items()]
    )
    expect(page.locator(".report h2")).to_have_text(["Orla.png", "Saltmere", "Wren", "Wren"])
    shot(page, "report", full_page=True)
    page.locator(".unused button").click()
    expect(page.locator(".users")).to_contain_text("Wren")
    shot(page, "lorebook-added")
    press("Open the chat", "link")
    said, numbers = page.locator("#messages .message .body"), count(1)
    expect(said.first).to_contain_text("Mind the ropes, Tam.")
    shot(page, "chat")
    page.locator("#previous").click()
    expect(said.last).to_have_text("It sank last night.")
    page.locator("#next").click()
    expect(said.last).to_have_text("It is at the steps.")

    kept, discarded = ["It is at the steps."], ["It sank"]
    for turn in range(1, 31):
        rings = turn % 7 == 0
        page.locator("#box").fill(asked := f"Turn {turn:02}." + " Whose bell is that?" * rings)
        reply, prompt = answered(page.locator("#send").click, "[fare]" * (turn in (5, 9, 19, 25)))
        if turn % 5 == 0 and turn != 25:
            discarded.append(reply)
            reply, again = answered(lambda: press("Regenerate"))
            assert again == prompt
        assert [ALWAYS in prompt, prompt.count(LORE)] == [True, rings]
        # Of the four fares, one was regenerated away and one rewound.
        assert ("Tam is short of money." in prompt) == (turn == 20 or turn > 25)
        assert [text for text in kept if text not in prompt] == []
        assert [text for text in discarded if text in prompt] == []
        kept += [asked, reply]
        if turn == 20:
            page.locator("#messages .message").nth(-5).get_by_label(word("Message options")).click()
            shot(page, "menu")
            press("Rewind to here")
            kept, discarded = kept[:-4], discarded + kept[-4:]
            expect(said.last).to_have_text(kept[-1])
    shot(page, "thirty-turns")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
