"""Characters and rooms for tests of groups."""

from datetime import UTC, datetime

from django.test import Client

from sessions.access import visit
from sessions.rooms import inviting
from tests.chatting import make_group, make_persona

NOON = datetime(2031, 3, 4, 12, tzinfo=UTC)

#: Nothing happens by chance, and nothing waits.
CALM = {
    "activeChime": False,
    "privateAfterthought": False,
    "activeTalkChance": 0,
    "activeTalkChanceStep": 0,
    "batchMs": 0,
    "memory": {"enabled": False},
}

#: "(to Ada) …" is read by Ada alone.
WHISPER = {
    "search": r"^\(to (\w+)\) ([^]*)",
    "replace": "{{if ReaderName == Match1}}$2{{end}}",
    "sourceType": "user",
    "targetChannels": ["character"],
}


def character(owner, name, frontmatter="", **fields):
    source = f"---\nname: {name}\nmute: [hush]\n{frontmatter}\n---\nYou are {name}."
    return make_persona(owner, source, name=name, **fields)


def troupe(owner, *names, scene=None, **fields):
    cast = [character(owner, name) if isinstance(name, str) else name for name in names]
    return make_group(owner, *cast, scene=CALM | (scene or {}), **fields)


def admit(host, session_id, guest):
    room = inviting.invite(visit(host, session_id), share_past=True)
    inviting.join(guest, room.session.link.secret, guest.username)


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def speakers(chat):
    return [each["sender"] for each in chat.messages if each["source"] == "character"]


def seat_id(chat, name):
    return chat.session.seats.get(name=name).pk


def reasons(chat):
    return {each["persona"]: each["code"] for each in chat.call("get", "/silence")["reasons"]}
