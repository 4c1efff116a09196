"""RP Studio as `rpstudio serve` runs it, given the same files through its import."""

import json

import httpx2

from tests.benchmarks.peer import work
from tests.hosted.deployment import Deployment

_SIGN_IN = """
import json
from rpstudio.accounts.models import User
from tests.chatting import sign_in_cookie
print(json.dumps(sign_in_cookie(User.objects.get()).value))
"""


class Studio:
    name = "RP Studio"
    box, send_button, newest = "#box", "#send", "#draft .body, #messages li:last-child .body"
    is_idle = "() => 'connected' in document.body.dataset && !('busy' in document.body.dataset)"

    def __init__(self, folder, model, lengths):
        self.site, self.lengths = Deployment(folder, **model.environment), lengths

    def __enter__(self):
        self.site.start("serve")
        self.process = self.site.processes["serve"]
        try:
            self.site.wait_until_ready()
            self._bring_character()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.site.__exit__()

    def _bring_character(self):
        self.url = url = self.site.url("serve")
        headers = {
            "Authorization": "Bearer " + self.site.run("token", work.USER, "--staff").stdout.strip()
        }
        self.cookies = [{"name": "sessionid", "value": self.site.python(_SIGN_IN), "url": url}]
        with httpx2.Client(base_url=f"{url}/api", headers=headers, timeout=600) as api:

            def bring(name, content, **fields):
                answer = api.post("/imports", files={"file": (name, content)}, data=fields)
                return answer.raise_for_status().json()

            persona = bring("card.json", json.dumps(work.card()))["persona_id"]
            files = {"Isles.json": work.lorebook(), "scripts.json": work.scripts()}
            settings = [
                bring(name, json.dumps(each))["chat_setting_id"] for name, each in files.items()
            ]
            mounts = {"chat_setting_ids": settings}
            api.put(f"/personas/{persona}/chat-settings", json=mounts).raise_for_status()
            self.chats = {
                length: bring("chat.jsonl", work.chat(length), persona_id=persona)["session_id"]
                for length in self.lengths
            }

    def first_address(self):
        return self.address(self.lengths[0])

    def address(self, length):
        return f"{self.url}/chats/{self.chats[length]}/"

    def opening(self, length):
        """A click in the sidebar, with no hover or press before it."""
        return f"document.querySelector('#recent [href*=\"{self.chats[length]}\"]').click()"
