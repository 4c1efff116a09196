"""The starter groups, played through."""

import pytest

from characters.models import ChatGroup
from characters.starters import install_starters, starter_id
from tests.sessions.speaking.company import speakers

SECRETS = {
    "Odile": "you are nearly blind",
    "Pip": "You swore not to tell",
    "Thrale": "you sold the",
}


def test_each_suspect_knows_one_secret_and_the_case_can_be_solved(talk, model, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    install_starters()
    model.say(
        {"speakers": ["Pip"]},
        {"speakers": ["Odile", "Thrale"], "narration": "A cap.", "state": {"clues": 3}},
        {"speakers": ["Thrale"], "state": {"solved": True}},
        purpose="director",
    )
    chat = talk(ChatGroup.objects.get(pk=starter_id("4-town-clock")))
    assert "have sent you" in chat.texts[0]
    for text in ["(to pip) Whom are you shielding?", "I look behind the bell", "I accuse Thrale"]:
        chat.say(text)

    assert speakers(chat) == ["Pip", "Odile", "Thrale", "Thrale"]
    assert chat.state == {"clues": 3, "solved": True}
    for name, asked in zip(speakers(chat), model.asked("reply"), strict=True):
        assert [who for who, secret in SECRETS.items() if secret in asked.text] == [name]
        assert ("Whom are you shielding?" in asked.text) == (name == "Pip")
        assert "The truth, which you never state" not in asked.text
        assert "rengeguan" not in asked.text
    assert "The case is solved" in asked.text


@pytest.mark.parametrize("whisper", ["（对小满）", "(悄悄跟 @小满 说)"])
def test_the_chinese_mystery_keeps_its_secrets_too(talk, model, settings, tmp_path, whisper):
    secrets = {"云姑": "当掉了陪嫁", "小满": "偷戴凤冠", "老葛": "凤冠是你藏的"}
    settings.MEDIA_ROOT = tmp_path
    install_starters()
    model.say(
        {"speakers": ["小满", "云姑"]},
        {"speakers": ["老葛"], "state": {"solved": True}},
        purpose="director",
    )
    chat = talk(ChatGroup.objects.get(pk=starter_id("8-phoenix-crown")))
    chat.say(f"{whisper}胭脂是哪儿来的？")
    chat.say("我指认老葛，凤冠在堂鼓里。")

    assert speakers(chat) == ["小满", "云姑", "老葛"]
    for name, asked in zip(speakers(chat), model.asked("reply"), strict=True):
        assert [who for who, secret in secrets.items() if secret in asked.text] == [name]
        assert ("胭脂是哪儿来的" in asked.text) == (name == "小满")
        assert "真相如下" not in asked.text
        assert "rengeguan" not in asked.text
    assert "案子已经破了" in asked.text
