"""Long chats, made quickly, and the pieces that tests of every engine need."""

import json

import httpx2
import pytest

from sessions.ledger.writing import commit, new_message, plan
from sessions.models import Entry
from sessions.stage import Stage
from tests.llm.fake import Reply, Tool

CHARACTER = "---\nname: Isolde\n---\nYou keep a lighthouse."
AT_ONCE = {"typingMaxMs": 0, "typingMinMs": 0, "privateAfterthought": False}
QUIET = AT_ONCE | {"memory": {"enabled": False}, "recall": {"enabled": False}}

SCENES = {
    "standard": {"context": {"engine": "standard"}, "toolcall": {"engine": "standard"}},
    "v3": {"context": {"engine": "v3"}, "toolcall": {"engine": "v3"}},
    "narrative": {"context": {"engine": "narrative"}, "toolcall": {"engine": "narrative"}},
}
every_engine = pytest.mark.parametrize("engine", SCENES)


def scene_for(engine="standard", *, mode="native", more=None, **options):
    chosen = SCENES[engine]
    return QUIET | {
        "context": chosen["context"] | {engine: options},
        "toolcall": chosen["toolcall"] | {"mode": mode} | (more or {}),
    }


def numbered(number, length=200):
    return f"Line {number:04}. ".ljust(length, "~")


def fill(chat, texts):
    """Store messages by turns, the person's first, and ask no model. Returns the entries."""
    stage = Stage.load(chat.id)
    seat, member = stage.seats[0], stage.host
    sides = [
        {"source": Entry.Source.USER, "sender": member.name, "author": member.user},
        {"source": Entry.Source.CHARACTER, "sender": str(seat), "seat": seat},
    ]
    entries = [new_message(member.user, text=t, **sides[n % 2]) for n, t in enumerate(texts)]
    with stage.changing():
        commit(stage, plan(stage, entries, stage.state))
    return entries


def narration(kind="reply", script="She hears it.", intent=""):
    return {"script": script, "next": {"kind": kind, "intent": intent}}


class Actor:
    """Scripts the same turn for any engine."""

    def __init__(self, model, engine):
        self.model, self.is_narrative = model, engine == "narrative"
        model.always(narration(), purpose="narrator")
        model.always({"messages": ["All right."]}, purpose="replyer")

    def calls(self, name, arguments=None):
        if self.is_narrative:
            self.model.say(narration("action", intent=f"use {name}"), purpose="narrator")
        step = Reply(tools=[Tool(name, arguments or {})])
        self.model.say(step, purpose="decoder" if self.is_narrative else "reply")

    def says(self, text):
        if self.is_narrative:
            self.model.say({"messages": [text]}, purpose="replyer")
        else:
            self.model.say(text, purpose="reply")

    @property
    def requests(self):
        return self.model.asked("replyer" if self.is_narrative else "reply")

    @property
    def prompt(self):
        return self.requests[-1].text


def events_of(chat):
    token = chat.client.defaults["HTTP_AUTHORIZATION"]
    address = f"{chat.site.url}/api/sessions/{chat.id}/events.jsonl"
    answer = httpx2.get(address, headers={"Authorization": token}, trust_env=False)
    return [json.loads(line) for line in answer.raise_for_status().content.splitlines()]
