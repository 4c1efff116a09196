"""Files that other people published."""

import pytest

from characters.models import Persona
from chatsettings.models import ChatSetting
from tests.chatting import Chat, make_persona
from tests.shared import SHARED, needs_shared
from tests.transfer.making import bring, bring_persona, read

pytestmark = needs_shared

#: Kind, name, greetings, injections, rules and messages.
FACTS = {
    "cards/default-chan.png": ("card", "Default-chan", 3, 0, 0, 0),
    "cards/bailu.json": ("card", "白露", 2, 0, 0, 0),
    "cards/bailu.png": ("card", "白露", 2, 1, 0, 0),
    "cards/lorebook-test-character.charx": ("card", "Lorebook Test Character", 3, 2, 0, 0),
    "lorebooks/haicheng.json": ("lorebook", "海城", 0, 2, 0, 0),
    "lorebooks/injection-cases.json": ("lorebook", "注入测试世界书", 0, 13, 0, 0),
    "regex/rpg-hud.json": ("regex", "Block Deleter; RPG Hud Block Hider", 0, 0, 2, 0),
    "regex/bill-widget.json": ("regex", "🧾 VLD BILL · en", 0, 0, 1, 0),
    "regex/loot-cleaner.json": ("regex", "💰 VLD LOOT · clean", 0, 0, 1, 0),
    "chats/bailu.jsonl": ("chat", "白露", 0, 0, 0, 4),
    "presets/xiangcao-character.yml": ("preset", "香草", 0, 0, 0, 0),
    "presets/koishi-plain.yml": ("preset", "koishi", 0, 0, 0, 0),
}


def sample(path):
    return (SHARED / "samples" / path).read_bytes()


@pytest.mark.parametrize("path", FACTS)
def test_each_is_known_by_its_content(path):
    reading = read(sample(path), "no-extension")
    counts = (reading.counts[key] for key in ("greetings", "injections", "rules", "messages"))
    assert not reading.refusal
    assert (reading.kind, reading.name, *counts) == FACTS[path]


@pytest.mark.parametrize("path", FACTS)
def test_each_can_be_chatted_with(path, site, talk, ming, model):
    model.say("Evening.")
    if path.startswith("chats/"):
        bring_persona(ming, sample("cards/bailu.png"))
    made = bring(ming, sample(path))
    if "session_id" in made:
        chat = Chat(site, ming, made["session_id"])
    elif "persona_id" in made:
        chat = talk(Persona.objects.get(pk=made["persona_id"]))
    else:
        setting = ChatSetting.objects.get(pk=made["chat_setting_id"])
        chat = talk(make_persona(ming, settings=[setting]))
    chat.say("Hello")
    assert chat.texts[-2:] == ["Hello", "Evening."]
