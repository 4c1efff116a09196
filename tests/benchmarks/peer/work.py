"""The work that both products get, in SillyTavern's own file formats."""

import json
from random import Random

NAME, USER = "Marlow", "User"
MESSAGE_LENGTH, CONTEXT_TOKENS, RULES, LORE_ENTRIES = 300, 32_000, 10, 200

_SENTENCE = (
    "the harbour lamp swung while she counted crates and he argued about rope, tide, salt and "
    "whether any letter would come before winter closed the road over that long grey hill"
)
WORDS = _SENTENCE.split()


def prose(dice, lead=""):
    """About one message in three names a place that the lorebook knows."""
    words = [lead] if lead else []
    if dice.random() < 1 / 3:
        words.append(f"isle{dice.randrange(LORE_ENTRIES):03}")
    words += ["*quietly*", *dice.choices(WORDS, k=MESSAGE_LENGTH // 3)]
    return " ".join(words)[: MESSAGE_LENGTH - 1].strip() + "."


def card():
    dice = Random(1)
    description = " ".join(prose(dice) for _ in range(5)).replace("isle", "bay")
    data = {"name": NAME, "description": description, "first_mes": "You are late."}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}


def lorebook():
    dice = Random(2)
    entries = {
        str(number): {
            "uid": number,
            "key": [f"isle{number:03}"],
            "keysecondary": [],
            "comment": f"Isle {number}",
            "content": prose(dice).replace("isle", "bay"),
            "constant": False,
            "order": 100,
            "position": 0,
            "disable": False,
        }
        for number in range(LORE_ENTRIES)
    }
    return {"entries": entries}


def scripts():
    """Half of them change the display, and half the prompt."""
    return [
        {
            "id": f"script-{number}",
            "scriptName": f"Script {number}",
            "findRegex": rf"/\b({WORDS[number + 1]}) (\w+)\b/g",
            "replaceString": "$2 $1",
            "trimStrings": [],
            "placement": [1, 2],
            "disabled": False,
            "markdownOnly": number % 2 == 0,
            "promptOnly": number % 2 == 1,
            "substituteRegex": 0,
        }
        for number in range(RULES)
    ]


def last_word_of(length):
    return f"end{length}x"


def chat(length):
    dice = Random(length)
    lines = [{"user_name": USER, "character_name": NAME, "chat_metadata": {}}]
    for number in range(length):
        mine = (length - number) % 2 == 0
        text = prose(dice, last_word_of(length) if number == length - 1 else "")
        sender = {"name": USER if mine else NAME, "is_user": mine, "is_system": False}
        lines.append(sender | {"send_date": "2026-01-01T12:00:00.000Z", "mes": text, "extra": {}})
    return "\n".join(map(json.dumps, lines))
