"""People who keep chatting through a fault, as a patient client does, and what they end up with."""

import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2

from tests.llm.fake import Gate, Reply
from tests.waiting import wait_until

PATIENCE = 180


class Echo:
    """A script for the model: `ping 7` gets `pong 7`. It can hold replies half written."""

    def __init__(self):
        self.gate, self.held = None, []

    def __call__(self, request):
        number = re.findall(r"ping (\d+)", request.text)[-1]
        if gate := self.gate:
            self.held.append(request)
        return Reply(["pong ", gate or 0.05, number])

    @contextmanager
    def holding(self, at_least=4):
        self.held, self.gate = [], Gate()
        gate = self.gate
        try:
            wait_until(lambda: len(self.held) >= at_least, "replies to be under way")
            yield self.held
        finally:
            self.gate = None
            gate.release()


class Chatter:
    def __init__(self, person, chat, urls, tls=False):
        self.urls, self.path = urls, f"/api/sessions/{chat}"
        self.client = httpx2.Client(headers=person.headers, timeout=PATIENCE, verify=tls)
        self.acknowledged = 0
        #: Each error that the chat showed, after which this person pressed "try again".
        self.errors = []

    def ask(self, method, path="", **options):
        def attempt():
            answer = self.client.request(
                method, random.choice(self.urls) + self.path + path, **options
            )
            assert not answer.is_client_error, answer.text
            return answer.is_success and answer

        return wait_until(attempt, "an answer", PATIENCE, ignoring=httpx2.TransportError).json()

    def exchange(self):
        number = self.acknowledged + 1
        self.ask("POST", "/messages", json={"text": f"ping {number}", "client_id": str(number)})
        self.acknowledged = number
        while error := self.idle_chat()["error"]:
            self.errors.append(error)
            self.ask("POST", "/regenerate")

    def idle_chat(self):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            time.sleep(0.5)
            if not (chat := self.ask("GET"))["busy"]:
                return chat
        raise AssertionError(f"{self.path} stayed busy.")

    def texts(self):
        messages = self.ask("GET", "/messages", params={"limit": 10_000})["items"]
        return [message["text"] for message in messages]

    def check(self):
        numbers = range(1, self.acknowledged + 1)
        expected = [f"{word} {number}" for number in numbers for word in ("ping", "pong")]
        assert self.texts() == expected
        chat = self.ask("GET")
        assert chat["state"] == {"pings": self.acknowledged, "pongs": self.acknowledged}
        assert not chat["busy"]


@contextmanager
def chatting(chatters, messages):
    """They chat until the block ends and that many messages are in. Then each chat is checked."""
    target = sum(chatter.acknowledged for chatter in chatters) + messages
    over = threading.Event()

    def keep_chatting(chatter):
        chatter.errors.clear()
        while not over.is_set() or sum(each.acknowledged for each in chatters) < target:
            chatter.exchange()
        chatter.exchange()
        chatter.check()

    with ThreadPoolExecutor(len(chatters)) as threads:
        outcomes = threads.map(keep_chatting, chatters)
        try:
            yield
        finally:
            over.set()
        list(outcomes)
