"""Personas to test with, and a chat as a program drives it."""

import json
from uuid import uuid4

from django.conf import settings
from django.test import Client
from websockets.sync.client import connect

from tests.waiting import wait_until


def make_setting(owner, *, fields=(), rules=(), injections=(), **row):
    from chatsettings.models import ChatSetting

    document = {
        "version": 1,
        "name": "Rules",
        "stateFieldDefinitions": list(fields),
        "regexEntries": [{"title": "Rule", **rule} for rule in rules],
        "promptInjectionEntries": [{"title": "Injection", **each} for each in injections],
    }
    return ChatSetting.objects.create(owner=owner, document=document, **row)


def make_persona(owner, source="You keep a lighthouse.", *, name="Isolde", settings=(), **fields):
    """A plain persona, or with frontmatter in `source`, a character."""
    from characters.models import Persona, Preset

    preset = Preset.objects.create(owner=owner, name=name, source=source)
    persona = Persona.objects.create(owner=owner, name=name, preset=preset, **fields)
    for position, setting in enumerate(settings):
        persona.mounts.create(setting=setting, position=position)
    return persona


def make_group(owner, *personas, name="The Inn", settings=(), **fields):
    from characters.models import ChatGroup

    group = ChatGroup.objects.create(owner=owner, name=name, **fields)
    for position, persona in enumerate(personas):
        group.castings.create(persona=persona, position=position)
    for position, setting in enumerate(settings):
        group.mounts.create(setting=setting, position=position)
    return group


def api_client(user):
    from rpstudio.accounts.models import ApiToken

    return Client(headers={"Authorization": f"Bearer {ApiToken.objects.issue(user, 'tests')}"})


class Chat:
    def __init__(self, site, user, session_id):
        self.site, self.user, self.id = site, user, session_id
        self.client = api_client(user)
        self.url = f"{site.url}/chats/{session_id}/"

    @classmethod
    def start(cls, site, user, subject, scene=None):
        key = "persona_id" if subject._meta.model_name == "persona" else "group_id"
        body = {key: str(subject.pk), "scene": scene}
        answer = api_client(user).post("/api/sessions", body, "application/json")
        assert answer.status_code == 200, answer.content
        return cls(site, user, answer.json()["id"])

    def as_user(self, user):
        return Chat(self.site, user, self.id)

    def call(self, method, path="", body=None, *, status=None):
        """One route of this chat. Without `status`, it must succeed."""
        send = getattr(self.client, method)
        url = f"/api/sessions/{self.id}{path}"
        answer = send(url, body) if method == "get" else send(url, body or "", "application/json")
        assert answer.status_code in ([status] if status else [200, 204]), answer.content
        return answer.json() if answer.content else None

    def send(self, text, **more):
        """Returns the message's id as soon as it is stored."""
        body = {"text": text, "client_id": uuid4().hex, **more}
        return self.call("post", "/messages", body)["id"]

    def wait(self):
        """Until the chat is not busy, and the background work that it set off is over."""
        from sessions.stage import Stage

        wait_until(lambda: not Stage.load(self.id).is_busy, "the end of the reply", timeout=30)
        self.site.wait_for_jobs()

    def say(self, text, **more):
        message_id = self.send(text, **more)
        self.wait()
        return message_id

    def do(self, method, path="", body=None):
        answer = self.call(method, path, body)
        self.wait()
        return answer

    def regenerate(self, **steering):
        self.do("post", "/regenerate", steering)

    @property
    def info(self):
        return self.call("get")

    @property
    def state(self):
        return self.info["state"]

    @property
    def messages(self):
        return self.call("get", "/messages", {"limit": 1000})["items"]

    @property
    def texts(self):
        return [message["text"] for message in self.messages]

    @property
    def session(self):
        from sessions.models import Session

        return Session.objects.get(pk=self.id)

    @property
    def variants(self):
        from sessions.access import visit
        from sessions.display.overview import overview

        return overview(visit(self.user, self.id))["variants"]


def sign_in_cookie(user):
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME]


class Tab:
    """A chat's socket, and the messages that a page would show from its frames."""

    def __init__(self, chat, revision=0, items=None, origin=None):
        cookie = sign_in_cookie(chat.user)
        self.connection = connect(
            f"{chat.url.replace('http', 'ws')}socket?revision={revision}",
            origin=origin or chat.site.url,
            additional_headers={"Cookie": f"{cookie.key}={cookie.value}"},
            proxy=None,
            max_queue=None,
        ).__enter__()
        self.frames, self.items, self.revision = [], dict(items or {}), revision
        self.until("changes")

    def send(self, **frame):
        self.connection.send(json.dumps(frame))

    def until(self, kind, condition=bool):
        while True:
            frame = json.loads(self.connection.recv(timeout=20))
            self.frames.append(frame)
            if frame["type"] == "changes":
                self._apply(frame)
            if frame["type"] == kind and condition(frame):
                return frame

    def _apply(self, frame):
        self.revision = frame["revision"]
        if "page" in frame:
            self.items.clear()
        self.items |= {item["id"]: item for item in frame.get("page", frame).get("items", [])}
        for gone in frame.get("gone", []):
            self.items.pop(gone, None)

    @property
    def shown(self):
        return [item["html"] for item in sorted(self.items.values(), key=lambda item: item["seq"])]

    def close(self):
        self.connection.close()


def fill_history(session_id, texts):
    """A long chat at once: the host and the first seat take turns. No rules run."""
    from sessions.ledger.writing import next_seq, note_if_newest
    from sessions.models import Entry
    from sessions.stage import Stage

    stage = Stage.load(session_id)
    host, seat = stage.host, stage.seats[0]
    with stage.changing():
        entries = []
        for number, text in enumerate(texts):
            entry = Entry(session=stage.session, text=text, seq=next_seq(stage))
            entry.revision, entry.state_after = stage.session.revision, stage.session.state
            if number % 2:
                entry.source, entry.sender, entry.seat = "character", str(seat), seat
                entry.slot = entry.variant = entry.seq
            else:
                entry.source, entry.sender, entry.author = "user", host.name, host.user
            entries.append(entry)
        note_if_newest(stage, Entry.objects.bulk_create(entries, batch_size=500)[-1])
