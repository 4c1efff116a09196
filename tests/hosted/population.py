"""Runs inside a deployment, to give it people and chats."""

import json

from django.conf import settings
from django.test import Client

from rpstudio.accounts.models import ApiToken, User
from sessions.starting import start_session
from tests.chatting import make_persona, make_setting


def counting_persona(owner, **persona):
    """Its state counts each `ping` that a person sends and each `pong` that it answers."""
    fields = [
        {"id": name, "displayName": name, "type": "number", "defaultValue": 0}
        for name in ("pings", "pongs")
    ]
    rules = [
        {
            "search": word,
            "replace": f"{word}{{{{set {word}s={word}s+1}}}}",
            "sourceType": source,
            "targetChannels": ["user"],
        }
        for word, source in (("ping", "user"), ("pong", "character"))
    ]
    setting = make_setting(owner, fields=fields, rules=rules)
    return make_persona(owner, settings=[setting], **persona)


def populate(people, chats_each, name="person", scene=None, counting=True, **persona):
    made = []
    for number in range(people):
        user = User.objects.create(username=f"{name}-{number}")
        subject = (counting_persona if counting else make_persona)(user, **persona)
        chats = [start_session(user, subject, scene).session.pk for _ in range(chats_each)]
        browser = Client()
        browser.force_login(user)
        made.append(
            {
                "name": user.username,
                "token": ApiToken.objects.issue(user, "tests"),
                "cookie": browser.cookies[settings.SESSION_COOKIE_NAME].value,
                "chats": [*map(str, chats)],
            }
        )
    print(json.dumps(made))
