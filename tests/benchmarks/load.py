"""Many open pages and many replies streaming at once, on a hosted site of its own.

    python -m tests.benchmarks.load
    python -m tests.benchmarks.load --sockets 200 --streams 20 --seconds 60

The scripted model answers at once, so the time from Send to the first word is all the site's. The
model, PostgreSQL, Redis and these clients share the machine with it, and their CPU is reported too.
"""

import argparse
import asyncio
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from itertools import count, cycle
from uuid import uuid4

import psutil
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.hosted.deployment import Deployment
from tests.services import PostgreSQL, Redis, free_port

#: How often the chat page asks whether it has missed anything.
SYNC_SECONDS = 20
#: Of the chats that stream, one in so many is open twice. Both pages must get the same frames.
OPEN_TWICE = 10


class Page:
    def __init__(self, url, person, chat):
        self.url, self.person, self.chat = url, person, chat
        self.drafts = defaultdict(list)
        self.first_word, self.replied = asyncio.Event(), asyncio.Event()
        self.is_open = False

    async def open(self, last_word):
        self.socket = await connect(
            f"ws{self.url[4:]}/chats/{self.chat}/socket",
            origin=self.url,
            additional_headers={"Cookie": f"sessionid={self.person.cookie}"},
            ping_interval=None,
            open_timeout=60,
        )
        await self.socket.recv()
        self.is_open = True
        self.tasks = [asyncio.create_task(work) for work in (self._read(last_word), self._sync())]

    async def _read(self, last_word):
        with suppress(ConnectionClosed):
            async for text in self.socket:
                frame = json.loads(text)
                if frame["type"] == "draft":
                    self.drafts[frame["turn"]].append(len(frame["html"]))
                    self.first_word.set()
                elif frame["type"] == "changes" and last_word in text:
                    self.first_word.set()
                    self.replied.set()
        self.is_open = False

    async def _sync(self):
        await asyncio.sleep(random.uniform(0, SYNC_SECONDS))
        with suppress(ConnectionClosed):
            while True:
                await self.socket.send('{"type": "sync", "watching": true}')
                await asyncio.sleep(SYNC_SECONDS)

    async def exchange(self):
        """Returns the seconds until the first word."""
        self.first_word.clear()
        self.replied.clear()
        sent_at = time.monotonic()
        await self.socket.send(
            json.dumps({"type": "send", "text": "Go on.", "client_id": uuid4().hex})
        )
        await self.first_word.wait()
        waited = time.monotonic() - sent_at
        await self.replied.wait()
        return waited


class Run:
    def __init__(self, options, site, people, programs):
        self.options, self.programs = options, programs
        self.reply_seconds = options.words / options.rate
        self.waits, self.unanswered = [], 0
        self.at_once, self.memory = [], []
        urls = [site.url(name) for name in site.ports]
        homes = cycle(urls)
        self.writers = [Page(next(homes), person, person.chats[0]) for person in people]
        self.twins = {
            page: Page(urls[urls.index(page.url) - 1], page.person, page.chat)
            for page in self.writers[::OPEN_TWICE]
        }
        idle = [Page(next(homes), each, chat) for each in people for chat in each.chats[1:]]
        self.pages = [*self.writers, *self.twins.values(), *idle][: options.sockets]

    async def play(self):
        for start in range(0, len(self.pages), 20):
            last_word = f"word{self.options.words - 1}"
            await asyncio.gather(*(page.open(last_word) for page in self.pages[start : start + 20]))
        # Writers begin spread over one reply's length. Measuring begins once all have.
        self.begins = time.monotonic() + self.reply_seconds
        self.ends = self.begins + self.options.seconds
        await asyncio.gather(self._sample(), *map(self._write, self.writers, count()))
        await asyncio.sleep(2)
        self.dropped = sum(not page.is_open for page in self.pages)

    async def _write(self, page, number):
        await asyncio.sleep(self.reply_seconds * number / len(self.writers))
        while (sent_at := time.monotonic()) < self.ends:
            try:
                waited = await asyncio.wait_for(page.exchange(), 120 + 3 * self.reply_seconds)
            except (TimeoutError, ConnectionClosed):
                self.unanswered += 1
                return
            if sent_at > self.begins:
                self.waits.append(waited)

    async def _sample(self):
        await asyncio.sleep(self.begins - time.monotonic())
        before = self._cpu_seconds()
        webs = [process for name, process in self.programs.items() if name.startswith("web")]
        while time.monotonic() < self.ends:
            streaming = (p.first_word.is_set() and not p.replied.is_set() for p in self.writers)
            self.at_once.append(sum(streaming))
            self.memory.append(sum(process.memory_info().rss for process in webs) / 2**20)
            await asyncio.sleep(1)
        self.cpu = {name: used - before[name] for name, used in self._cpu_seconds().items()}

    def _cpu_seconds(self):
        used = Counter()
        for name, process in self.programs.items():
            for each in [process, *(process.children() if name == "postgresql" else [])]:
                with suppress(psutil.NoSuchProcess):
                    used[name] += sum(each.cpu_times()[:4])
        return used

    def report(self):
        percentiles = statistics.quantiles(self.waits, n=100, method="inclusive")
        pairs = [
            (Counter(page.drafts[turn]), Counter(twin.drafts[turn]))
            for page, twin in self.twins.items()
            for turn in {*page.drafts, *twin.drafts}
        ]
        frames = [len(sizes) for page in self.writers for sizes in page.drafts.values()]
        fifth = max(1, len(self.memory) // 5)
        return {
            "sockets": len(self.pages),
            "sockets dropped": self.dropped,
            "replies streaming at once, median": statistics.median(self.at_once),
            "replies measured": len(self.waits),
            "replies that never came": self.unanswered,
            "first word, ms": {f"p{p}": round(percentiles[p - 1] * 1000) for p in (50, 95, 99)},
            "frames a second in a reply": round(statistics.mean(frames) / self.reply_seconds, 1),
            "frames compared": sum(one.total() for one, _ in pairs),
            "frames that one of two pages lacks": sum(
                (a - b).total() + (b - a).total() for a, b in pairs
            ),
            "memory of the web processes by fifths, MB": [
                round(statistics.mean(self.memory[at : at + fifth]))
                for at in range(0, len(self.memory) - fifth + 1, fifth)
            ],
            "cores used": {
                name: round(s / self.options.seconds, 2) for name, s in self.cpu.items()
            },
        }


def start_site(stack, options):
    postgresql = stack.enter_context(PostgreSQL(durable=True))
    redis, port = stack.enter_context(Redis()), free_port()
    deployment = Deployment(
        options.keep or stack.enter_context(tempfile.TemporaryDirectory()),
        DATABASE_URL=postgresql.new_database(),
        REDIS_URL=redis.url(),
        OPENAI_BASE_URL=f"http://127.0.0.1:{port}/v1",
        RPSTUDIO_MODEL="scripted",
        RPSTUDIO_MODEL_CONTEXT=str(options.context),
    )
    site = stack.enter_context(deployment)
    pace = [f"--port={port}", f"--rate={options.rate}", f"--words={options.words}", "--keep=1"]
    site.launch("model", [sys.executable, "-m", "tests.llm.fake", *pace])
    site.run("migrate")
    site.start(*(f"web-{number + 1}" for number in range(options.web)), "worker", "beat")
    others = {"postgresql": postgresql.process, "redis": redis.process}
    programs = {name: psutil.Process(each.pid) for name, each in (site.processes | others).items()}
    return site, programs | {"clients": psutil.Process()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sockets", type=int, default=2000)
    parser.add_argument("--streams", type=int, default=200, help="people who never stop chatting")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--rate", type=int, default=20, help="tokens a second in each reply")
    parser.add_argument("--words", type=int, default=400, help="tokens in each reply")
    parser.add_argument("--context", type=int, default=128_000, help="the model's window")
    parser.add_argument("--web", type=int, default=2, help="web processes")
    parser.add_argument("--keep", metavar="FOLDER", help="where to leave the logs")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))
    with ExitStack() as stack:
        site, programs = start_site(stack, options)
        chats_each = -(-options.sockets // options.streams)
        people = site.populate(options.streams, chats_each, counting=False)
        site.wait_until_ready()
        run = Run(options, site, people, programs)
        asyncio.run(run.play())
        print(json.dumps(run.report(), indent=2))


if __name__ == "__main__":
    main()
