"""Builds settings in a line or two, and plays them on the rehearsal stage."""

from datetime import datetime

import pytest

from chatsettings.core.documents import parse_setting
from chatsettings.core.rulebook import Rulebook
from chatsettings.core.stage import Script, Stage, Step
from rpstudio.problems import Refused

NOW = datetime.fromisoformat("2027-03-01T07:05:00+09:00")
TYPES = {bool: "boolean", int: "number", float: "number", str: "text"}


def field(name, default=None, **more):
    kind = "enum" if "enumOptions" in more else TYPES.get(type(default), "number")
    return {"id": name, "displayName": name, "type": kind, "defaultValue": default, **more}


def rule(search, replace, to=("user",), by="character", **more):
    audience = {"sourceType": by, "targetChannels": list(to)}
    return {"title": "Rule", "search": search, "replace": replace, **audience, **more}


def injection(template, words=None, pattern=None, **more):
    kind = "regex" if pattern else "none" if words is None else "plainText"
    condition = {"conditionType": kind, "condition": pattern or words or ""}
    return {"title": "Lore", "template": template, **condition, **more}


def setting(*entries, **more):
    return {
        "version": 1,
        "name": "Harbour",
        "stateFieldDefinitions": [entry for entry in entries if "id" in entry],
        "regexEntries": [entry for entry in entries if "search" in entry],
        "promptInjectionEntries": [entry for entry in entries if "template" in entry],
        **more,
    }


def book(*entries, **more):
    return Rulebook([parse_setting(setting(*entries, **more))])


def errors(document):
    with pytest.raises(Refused) as refusal:
        parse_setting(document)
    return [problem for problem in refusal.value.problems if problem.severity == "error"]


class Chat:
    """Ming is the person. Mira and Oren are the characters."""

    def __init__(self, *entries, rulebook=None, **more):
        script = Script(user="Ming", characters=["Mira", "Oren"], steps=[])
        self.stage = Stage(rulebook or book(*entries, **more), script, NOW)

    def play(self, **step):
        return self.stage.play(Step(**step))

    def say(self, text, by="Mira", **more):
        return self.play(say=text, by=by, **more)

    def shown(self, text, by="Mira", **more):
        return self.say(text, by, **more)["views"]["user"]

    def injected(self, reader="Mira", **more):
        return [one["text"] for one in self.play(request=reader, **more)["injections"]]

    def hears(self, text):
        self.say(text, "Ming")
        return self.injected()

    @property
    def values(self):
        return self.stage.book.values(self.stage.state)
