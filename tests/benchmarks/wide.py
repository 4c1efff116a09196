"""What people wait for, over real HTTP and sockets, at a usual size and at a large one.

python -m tests.benchmarks.wide
python -m tests.services python -m tests.benchmarks.wide    # on PostgreSQL
"""

import logging
import time
from collections import defaultdict
from datetime import timedelta
from statistics import median
from typing import NamedTuple
from uuid import uuid4

import httpx2

from tests.benchmarks.prefix_reuse import CHARACTER, PERSONA, Writer, running_site
from tests.chatting import Chat, Tab, fill_history, make_group, make_persona, make_setting
from tests.chatting import sign_in_cookie as cookie_for

REPEATS = 5


class Size(NamedTuple):
    messages: int
    characters: int
    people: int
    personas: int
    mutes: int


SIZES = {"usual": Size(1_000, 3, 3, 500, 5_000), "large": Size(10_000, 12, 30, 5_000, 50_000)}


class Bench:
    def __init__(self, site, model, user, size):
        self.site, self.model, self.user, self.size = site, model, user, size
        self.times, self.writer = defaultdict(list), Writer("Chinese")
        self.texts = [self.writer.text() for _ in range(500)]
        cookie, csrf = cookie_for(user), "a" * 32
        cookies = {cookie.key: cookie.value, "csrftoken": csrf}
        headers = {"X-CSRFToken": csrf}
        self.http = httpx2.Client(base_url=site.url, cookies=cookies, headers=headers, timeout=300)

    def time(self, label, method, path, *, repeats=REPEATS, **options):
        for _ in range(repeats):
            started = time.monotonic()
            answer = self.http.request(method, path, **options).raise_for_status()
            self.times[label].append(time.monotonic() - started)
        return answer

    def send(self, label, chat, text="", *, repeats=REPEATS):
        tab = Tab(chat)
        for _ in range(repeats):
            self.model.requests.clear()
            started = time.monotonic()
            tab.send(type="send", text=text + self.writer.text(), client_id=uuid4().hex)
            self.times[label].append(self.model.wait_for().arrived_at - started)
            self.site.wait_for_jobs(timeout=300)  # After an edit, the chat is indexed again.
            chat.wait()
        tab.close()

    def long_chat(self, subject, scene=None):
        from sessions.recall.tasks import index_chat

        chat = Chat.start(self.site, self.user, subject, scene)
        fill_history(chat.id, [self.texts[n % 500] for n in range(self.size.messages)])
        index_chat(chat.id)  # As an import does.
        return chat

    def story(self):
        coins = {"id": "coins", "displayName": "Coins", "type": "number", "defaultValue": 0}
        rules = [{"search": word, "replace": "$0"} for word in self.writer.words[:10]]
        setting = make_setting(self.user, fields=[coins], rules=rules)
        chat = self.long_chat(make_persona(self.user, PERSONA, settings=[setting]))
        api, page = f"/api/sessions/{chat.id}", f"/chats/{chat.id}/"
        self.send("Send to the model, the first in this process", chat, repeats=1)
        self.send("Send to the model, standard engine", chat)
        setting.document["regexEntries"][0]["replace"] = "$0$0"
        setting.save()
        self.send("Send to the model, the first after a rule was edited", chat, repeats=1)
        self.time("Chat page", "GET", page)
        self.time("Side panel", "GET", f"{page}panel/")
        self.time("Older messages", "GET", f"{api}/page?before={self.size.messages // 2}")
        self.time("Search", "GET", f"{api}/search", params={"q": self.texts[7][40:52]})
        for _ in range(REPEATS):
            self.time("Regenerate", "POST", f"{api}/regenerate", repeats=1)
            chat.wait()
        self.time("Export as JSONL", "GET", _url("transfer:chat-file", chat.id), repeats=1)
        self.time("Export as a page", "GET", _url("transfer:chat-page", chat.id), repeats=1)
        middle = chat.session.entries.messages().order_by("seq")[self.size.messages // 2].pk
        for action in ("Branch", "Rewind"):
            path = f"{api}/messages/{middle}/{action.lower()}"
            self.time(f"{action} at the middle", "POST", path, repeats=1)
            chat.wait()
        self.time("Delete the chat", "DELETE", api, repeats=1)

    def engines(self):
        from tests.sessions.context.stories import AT_ONCE, SCENES, Actor

        persona = make_persona(self.user, CHARACTER + PERSONA)
        Actor(self.model, "narrative")
        for engine in ("v3", "narrative"):
            chat = self.long_chat(persona, AT_ONCE | SCENES[engine])
            chat.say("Hello")
            self.send(f"Send to the model, {engine} engine", chat)

    def room(self):
        from rpstudio.accounts.models import User
        from sessions.models import Session

        names = [f"Guest{number}" for number in range(self.size.characters)]
        cast = [make_persona(self.user, CHARACTER + PERSONA, name=name) for name in names]
        group = make_group(self.user, *cast, speaker_mode="manual")
        chat = self.long_chat(group, {"batchMs": 0, "batchMaxMs": 0})
        Session.objects.filter(pk=chat.id).update(is_room=True)
        people = [User.objects.create_user(uuid4().hex) for _ in range(self.size.people - 1)]
        for person in people:
            chat.session.members.create(user=person)
        tabs = [Tab(chat.as_user(person)) for person in people]
        chat.say("@Guest0 hello")
        self.send("Send to the model, in a room with every page open", chat, "@Guest0 ")
        self.time("Room page", "GET", f"/chats/{chat.id}/")
        for tab in tabs:
            tab.close()

    def lists(self):
        from django.utils import timezone

        from characters.models import Persona
        from sessions.models import Mute

        preset = make_persona(self.user).preset
        shared = {"owner": self.user, "preset": preset, "visibility": "public"}
        personas = Persona.objects.bulk_create(
            Persona(name=f"Persona {number}", tagline=self.texts[number % 500][:80], **shared)
            for number in range(self.size.personas)
        )
        until = timezone.now() + timedelta(hours=1)
        Mute.objects.bulk_create(
            Mute(persona=personas[number % len(personas)], cause="staff", until=until)
            for number in range(self.size.mutes)
        )
        self.time("Gallery", "GET", "/")
        self.time("Gallery search", "GET", "/", params={"q": self.texts[3][:2]})
        self.time("Studio's list of personas", "GET", _url("studio:characters_persona_changelist"))
        self.time("Mute list", "GET", mutes := _url("admin:moderation_moderatedmute_changelist"))
        self.time("Mute list, searched", "GET", mutes, params={"q": "Persona 49"})


def _url(name, *arguments):
    from django.urls import reverse

    return reverse(name, args=arguments)


def main():
    with running_site() as (site, model, user):
        # The scripted model counts too few tokens for Chinese, which the client warns of.
        logging.disable(logging.WARNING)
        user.is_superuser = True
        user.save()
        benches = [Bench(site, model, user, size) for size in SIZES.values()]
        for bench in benches:
            for part in (bench.story, bench.engines, bench.room, bench.lists):
                part()
    print(f"| Milliseconds | {' | '.join(SIZES)} |\n| --- | --- | --- |")
    for label in benches[0].times:
        figures = (f"{1000 * median(bench.times[label]):,.0f}" for bench in benches)
        print(f"| {label} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
