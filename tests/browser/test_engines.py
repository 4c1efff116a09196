import pytest
from playwright.sync_api import expect

from tests.sessions.attachments.test_attachments import images_in, picture
from tests.sessions.context.stories import CHARACTER, Actor, every_engine, scene_for

pytestmark = pytest.mark.browser


def send(page, text):
    page.locator("#box").fill(text)
    page.get_by_role("button", name="Send", exact=True).click()


@every_engine
def test_a_conversation_with_a_tool_call_and_its_trace(open_page, talk, ming, model, engine):
    chat, actor = talk(source=CHARACTER, scene=scene_for(engine)), Actor(model, engine)
    page = open_page(ming, chat.url)
    actor.says("Evening.")
    send(page, "Hello")
    expect(page.locator("#messages .body")).to_have_text(["Hello", "Evening."])
    actor.calls("roll_dice", {"notation": "3d1+4"})
    actor.says("A seven.")
    send(page, "Roll for me")
    expect(page.locator("#messages .body")).to_have_text(
        ["Hello", "Evening.", "Roll for me", "A seven."]
    )
    chat.wait()
    page.get_by_label("Chat menu").click()
    page.get_by_role("link", name="Trace").click()
    expect(page.get_by_text("3d1+4: [1, 1, 1]+4 = 7", exact=True)).to_be_visible()
    expect(page.get_by_role("meter").first).to_be_visible()


def test_a_picture_is_sent_from_the_composer(open_page, talk, ming, model):
    page = open_page(ming, talk().url)
    page.get_by_label("More ways to write").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach").click()
    chooser.value.set_files({"name": "map.png", "mimeType": "image/png", "buffer": picture()})
    expect(page.locator("#tray [data-id]")).to_have_text("map.png")
    send(page, "Look")
    expect(page.get_by_role("img", name="map.png")).to_have_js_property("naturalWidth", 40)
    expect(page.locator("#tray")).to_be_hidden()
    assert len(images_in(model.wait_for(1, "reply"))) == 1
