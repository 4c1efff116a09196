"""How long the commands take, and what the first page and the first reply of a process cost.

python -m tests.benchmarks.startup
"""

import os
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import httpx2
import psutil

from tests.hosted.deployment import Deployment
from tests.llm.fake import FakeModel
from tests.waiting import wait_until

#: Messages in the site that is backed up.
SIZES = (10_000, 100_000)
#: A person takes at least this many seconds to read a page and type.
READING = 3


@contextmanager
def timed(name, cpu=lambda: os.times().children_user + os.times().children_system):
    started, used = time.perf_counter(), cpu()
    yield
    print(f"{name:44} {time.perf_counter() - started:8.2f} {cpu() - used:8.2f}", flush=True)


def serve(site, name, browser):
    def cpu():
        process = site.processes.get("serve")
        return sum(psutil.Process(process.pid).cpu_times()[:2]) if process else 0

    with timed(f"serve, {name}, to the first page", cpu):
        site.start("serve")
        browser.base_url = site.url("serve")
        page = "/accounts/login/"
        wait_until(lambda: browser.get(page), "a page", 300, ignoring=httpx2.TransportError)
    return cpu


def first_replies(site, person, browser, model):
    cpu, [chat] = serve(site, "an existing folder", browser), person.chats
    browser.cookies["sessionid"] = person.cookie
    with timed("  the first chat page", cpu):
        browser.get(f"/chats/{chat}/").raise_for_status()
    for number, name in enumerate(["first", "second"], 1):
        time.sleep(READING)
        with timed(f"  the {name} Send, to the model", cpu):
            message = {"text": "Is the lamp lit?", "client_id": name}
            browser.post(f"/api/sessions/{chat}/messages", json=message, headers=person.headers)
            model.wait_for(number, "reply")
    site.stop("serve")


def commands(site, person):
    for command in ("--help", "token ming"):
        with timed(command):
            site.run(*command.split())
    file = site.folder / "site.zip"
    for before, size in zip((0, *SIZES), SIZES, strict=False):
        texts = f"['The lamp is lit, and the tide is out. ' * 8] * {size - before}"
        fill = f"fill_history('{person.chats[0]}', {texts})"
        site.python(f"from tests.chatting import fill_history; {fill}")
        with timed(f"backup, {size:,} messages"):
            site.run("backup", file)
        with timed(f"restore into an empty folder, {size:,} messages"):
            Deployment(site.folder / str(size)).run("restore", file)


def main():
    with (
        TemporaryDirectory() as folder,
        FakeModel() as model,
        Deployment(folder, **model.environment) as site,
        httpx2.Client(timeout=60) as browser,
    ):
        print(f"{'':44} {'wall, s':>8} {'CPU, s':>8}")
        serve(site, "an empty folder", browser)
        site.stop("serve")
        [person] = site.populate(1, counting=False)
        first_replies(site, person, browser, model)
        commands(site, person)


if __name__ == "__main__":
    main()
