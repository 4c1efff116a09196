"""A scripted OpenAI-compatible server on loopback. The `model` fixture makes it the site default.

    model.say("one", "two")                    # the next two calls, of any purpose
    model.say("So far…", purpose="summary")    # the next call of that purpose
    model.say(lambda request: request.last.upper())
    model.say(Reply("Hm.", thought="Be brief.", thought_in="tags"))
    model.always("Again.", purpose="judge")    # whenever nothing is queued
    model.call("roll", {"sides": 6})           # a tool call
    model.fail(500)                            # one call fails, retries and all
    gate = model.hold("Good ", "evening.")     # then gate.wait() and gate.release()
    model.requests[-1].messages; model.asked("reply"); model.wait_for(2)

What is queued with no purpose is not spent on summary, memory or judge calls, which come at
moments that a test does not choose. `script.py` has every quirk that a reply can play.

Alone, it prints its address and serves until it is stopped. `GET /requests` lists what came.

    python -m tests.llm.fake --rate 20 --words 100
"""

import argparse
import asyncio
import json
import socket
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property

from tests.llm.script import Drop, Gate, Raw, Reply, Tool, error, shape_fault
from tests.waiting import wait_until

__all__ = ["Drop", "FakeModel", "Gate", "Raw", "Reply", "Tool", "error"]

DEFAULT_REPLY = "All right."
CHARACTERS_PER_TOKEN = 4
BACKGROUND = ("summary", "memory", "judge")


@dataclass
class Received:
    path: str
    headers: dict
    content: bytes
    #: By `time.monotonic`, which is the same clock in every process.
    arrived_at: float
    connection: int
    hung_up: bool = False
    finished: bool = False
    prompt_tokens: int = 0
    cached_tokens: int = 0

    @property
    def purpose(self):
        return self.headers.get("x-rp-purpose")

    @cached_property
    def body(self):
        return json.loads(self.content)

    @property
    def messages(self):
        return self.body["messages"]

    @cached_property
    def text(self):
        """The whole prompt, for asking whether something is in it."""
        return "".join(f"<{message['role']}>{_text_of(message)}\n" for message in self.messages)

    @property
    def last(self):
        return _text_of(self.messages[-1])


def _text_of(message):
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "\n\n".join(part.get("text", "<image>") for part in content)
    return content + "".join(json.dumps(c["function"]) for c in message.get("tool_calls", ()))


class FakeModel:
    name = "scripted"
    key = "sk-scripted-0123456789"

    def __init__(self, port=0, rate=0, keep=None):
        self.requests = [] if keep is None else deque(maxlen=keep)
        #: The status with which an unsafe order of roles is refused. None accepts any order.
        self.strict = 400
        #: Request fields to refuse by name.
        self.rejects = set()
        #: Chunks a second. 0 is as fast as can be.
        self.rate = rate
        self.models = [{"id": self.name}]
        self.in_flight = self.most_in_flight = 0
        self._queued = defaultdict(deque)
        self._standing = {}
        self._demands = {}
        self._prompts = deque(maxlen=8)
        self._socket = socket.create_server(("127.0.0.1", port), backlog=1024)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"

    @property
    def environment(self):
        """Makes this the site's default model, in this process or another."""
        return {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": self.key,
            "RPSTUDIO_MODEL": self.name,
        }

    # Scripting. A reply is text, a dict to send as JSON, a `Reply`, a `Raw`, or a function of the
    # request that returns one of those.

    def say(self, *replies, purpose=None):
        self._queued[purpose].extend(replies)

    def always(self, reply, purpose=None):
        self._standing[purpose] = reply

    def call(self, name, arguments=None, *, text="", purpose=None, **options):
        self.say(Reply(text, tools=[Tool(name, arguments or {})], **options), purpose=purpose)

    def fail(self, status=500, *message, times=None, purpose=None, **fields):
        """Unless `times` says otherwise, as often as the client tries, so that the call fails."""
        times = times or (3 if status in (408, 409, 429) or status >= 500 else 1)
        self.say(*[error(status, *message, **fields)] * times, purpose=purpose)

    def hold(self, before="", after=DEFAULT_REPLY, *, purpose=None):
        gate = Gate()
        self.say(Reply([before, gate, after]), purpose=purpose)
        return gate

    # Looking back

    def asked(self, purpose):
        return [request for request in self.requests if request.purpose == purpose]

    def wait_for(self, count=1, purpose=None):
        """Block until that many requests have come, and return the last of them."""
        so_far = (lambda: self.asked(purpose)) if purpose else (lambda: self.requests)
        wait_until(lambda: len(so_far()) >= count, f"request {count} to the model")
        return so_far()[count - 1]

    def wait_for_hang_up(self):
        wait_until(lambda: any(request.hung_up for request in self.requests), "a hang-up")

    # Serving

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._connections = set()
        self._thread = threading.Thread(target=self._run, name="fake-model", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()

    def _run(self):
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self):
        server = await self._loop.create_server(
            lambda: _Connection(self), sock=self._socket, backlog=1024
        )
        await self._stopping.wait()
        server.close()
        for connection in list(self._connections):
            connection.transport.abort()
        await asyncio.sleep(0)

    def _answer(self, request):
        if request.path.partition("?")[0].endswith("/models"):
            return self._take("models") or Raw({"object": "list", "data": self.models})
        if request.path.endswith("/requests"):
            fields = ("purpose", "arrived_at", "hung_up", "prompt_tokens", "cached_tokens", "last")
            return Raw([{name: getattr(past, name) for name in fields} for past in self.requests])
        self.requests.append(request)
        if request.path != "/v1/chat/completions":
            return Raw("<html>Not found</html>", 404)
        if refusal := self._refusal(request):
            return refusal
        self._count_tokens(request)
        reply = self._next_reply(request)
        reply = reply(request) if callable(reply) else reply
        reply = json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply
        reply = Reply(reply) if isinstance(reply, str | list) else reply
        if isinstance(reply, Reply) and reply.tools and reply.demands():
            self._demands[reply.tools[0].id] = reply.demands()
        return reply

    def _take(self, purpose):
        return self._queued[purpose].popleft() if self._queued[purpose] else None

    def _next_reply(self, request):
        purposes = [request.purpose] + ([] if request.purpose in BACKGROUND else [None])
        for purpose in purposes:
            if self._queued[purpose]:
                return self._take(purpose)
            if purpose in self._standing:
                return self._standing[purpose]
        return "{}" if "response_format" in request.body else DEFAULT_REPLY

    def _refusal(self, request):
        if self.strict and (fault := shape_fault(request.messages)):
            return error(self.strict, fault)
        for name, value in request.body.items():
            if name in self.rejects or value is None:
                return error(400, f"Unsupported parameter: '{name}'.", param=name)
        if "response_format" in request.body and "json" not in request.text.lower():
            return error(400, "The prompt must mention JSON.")
        for message in request.messages if self._demands else ():
            for call in message.get("tool_calls", ()):
                demand = self._demands.get(call["id"])
                if demand and f'"{demand}"' not in json.dumps(message):
                    return error(400, f"The {demand} of a tool call must be passed back.")
        return None

    def _count_tokens(self, request):
        prompt = json.dumps(request.body["tools"]) if "tools" in request.body else ""
        prompt += request.text
        shared = max((_shared_prefix(prompt, earlier) for earlier in self._prompts), default=0)
        self._prompts.append(prompt)
        request.prompt_tokens = max(1, len(prompt) // CHARACTERS_PER_TOKEN)
        request.cached_tokens = shared // CHARACTERS_PER_TOKEN


def _shared_prefix(one, other):
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _usage(request, reply, characters):
    if request.body.get("stream") and not request.body.get("stream_options"):
        return None
    prompt = reply.prompt_tokens or request.prompt_tokens
    cached, output = min(request.cached_tokens, prompt), -(-characters // CHARACTERS_PER_TOKEN)
    usage = {"prompt_tokens": prompt, "completion_tokens": output, "total_tokens": prompt + output}
    if reply.usage == "deepseek":
        return usage | {
            "prompt_cache_hit_tokens": cached,
            "prompt_cache_miss_tokens": prompt - cached,
        }
    return usage | {"prompt_tokens_details": {"cached_tokens": cached}}


class _Connection(asyncio.Protocol):
    def __init__(self, model):
        self.model, self.buffer, self.request, self.task = model, bytearray(), None, None

    def connection_made(self, transport):
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.model._connections.add(self)

    def connection_lost(self, exception):
        self.model._connections.discard(self)
        if self.request and not self.request.finished:
            self.request.hung_up = True
            self.task.cancel()

    def data_received(self, data):
        self.buffer += data
        if (end := self.buffer.find(b"\r\n\r\n")) < 0:
            return
        start, *lines = self.buffer[:end].decode().split("\r\n")
        headers = {name.lower(): value for name, _, value in (x.partition(": ") for x in lines)}
        if len(self.buffer) < end + 4 + int(headers.get("content-length", 0)):
            return
        content, self.buffer = bytes(self.buffer[end + 4 :]), bytearray()
        port = self.transport.get_extra_info("peername")[1]
        self.request = Received(start.split()[1], headers, content, time.monotonic(), port)
        self.task = asyncio.create_task(self._respond(self.request))

    async def _respond(self, request):
        model = self.model
        model.in_flight += 1
        model.most_in_flight = max(model.most_in_flight, model.in_flight)
        try:
            try:
                answer = model._answer(request)
            except Exception as failure:
                answer = error(400, f"The test's script raised {failure!r}")
            if isinstance(answer, Raw):
                self._send_whole(answer)
            elif request.body.get("stream"):
                await self._stream(request, answer)
            else:
                self._send_whole(Raw(answer.whole(lambda n: _usage(request, answer, n))))
            request.finished = True
        finally:
            model.in_flight -= 1

    def _send_head(self, status, headers):
        lines = [f"HTTP/1.1 {status} Scripted", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        self.transport.write("\r\n".join(lines).encode())

    def _send_whole(self, raw):
        text = isinstance(raw.body, str)
        body = (raw.body if text else json.dumps(raw.body)).encode()
        kind = "text/html" if text else "application/json"
        self._send_head(
            raw.status, {"Content-Type": kind, "Content-Length": len(body)} | raw.headers
        )
        self.transport.write(body)

    async def _stream(self, request, reply):
        self._send_head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        due = time.monotonic()
        for step in reply.steps(lambda characters: _usage(request, reply, characters)):
            if isinstance(step, Gate):
                await self._wait_at(step)
            elif step is Drop or isinstance(step, Drop):
                return self.transport.close()
            elif isinstance(step, int | float):
                await asyncio.sleep(step)
            else:
                if self.model.rate and _has_words(step):
                    await asyncio.sleep(due - time.monotonic())
                    # As on a real server, each step of the model serves every stream.
                    due = (round(due * self.model.rate) + 1) / self.model.rate
                await self._send_event(step, reply.write_size)
        return self.transport.write(b"0\r\n\r\n")

    async def _send_event(self, event, size):
        if isinstance(event, dict):
            event = f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
        for at in range(0, len(event), size or len(event)):
            piece = event[at : at + size] if size else event
            self.transport.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        if (is_behind := self.transport.get_write_buffer_size()) or not self.model.rate:
            await asyncio.sleep(0.01 if is_behind else 0)

    async def _wait_at(self, gate):
        gate.reached.set()
        while not gate.released.is_set():
            if gate.keep_alive:
                await self._send_event(b": keep-alive\n\n", 0)
            await asyncio.sleep(0.005)


def _has_words(step):
    return isinstance(step, dict) and any(
        c["delta"].get("content") for c in step.get("choices", ())
    )


def main():
    parser = argparse.ArgumentParser(description="A scripted model server on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--rate", type=float, default=0, help="tokens a second, for each client")
    parser.add_argument("--words", type=int, default=40, help="the length of each reply")
    parser.add_argument("--delay", type=float, default=0, help="seconds before the first word")
    parser.add_argument("--keep", type=int, default=1000, help="how many requests to remember")
    parser.add_argument("--lenient", action="store_true", help="accept any order of roles")
    options = parser.parse_args()
    with FakeModel(options.port, options.rate, options.keep) as model:
        model.strict = None if options.lenient else 400
        text = [f"word{number} " for number in range(options.words)]
        model.always(Reply([options.delay, *text] if options.delay else text))
        print(model.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
