"""The same stopwatch for both products. The page's clock and the model's are the machine's."""

import json
import time
from itertools import count, pairwise
from os.path import commonprefix
from random import Random
from statistics import median

import psutil

from tests.benchmarks.peer import work

#: Notes when the awaited word is first in the newest message, and when that frame is painted.
_STOPWATCH = """
window.now = () => performance.timeOrigin + performance.now();
new MutationObserver(() => {
  const word = sessionStorage.awaited;
  const newest = word ? [...document.querySelectorAll(%s)] : [];
  if (!newest.some((element) => element.textContent.includes(word))) return;
  sessionStorage.awaited = "";
  requestAnimationFrame(() => setTimeout(() => (sessionStorage.painted = now())));
}).observe(document, { subtree: true, childList: true, characterData: true });
"""
PATIENCE_MS = 300_000


class Driver:
    def __init__(self, browser, product, model):
        self.browser, self.product, self.model = browser, product, model
        self.page, self.dice, self.numbers = None, Random(3), count()

    def load_cold(self):
        """In a new profile. Returns milliseconds until the chat is usable, and kilobytes."""
        self.close()
        context = self.browser.new_context()
        context.set_default_timeout(PATIENCE_MS)
        context.add_cookies(list(self.product.cookies))
        word = work.last_word_of(self.product.lengths[0])
        context.add_init_script(_STOPWATCH % json.dumps(self.product.newest))
        context.add_init_script(f"sessionStorage.awaited ??= '{word}'")
        self.page, sizes = context.new_page(), []
        network = context.new_cdp_session(self.page)
        network.send("Network.enable")
        network.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
        # Drawing a new window's toolbar costs Chromium more CPU than a light page does.
        self.page.wait_for_timeout(2000)
        self.page.goto(self.product.first_address(), wait_until="commit")
        painted = self._painted()
        self.page.wait_for_function(self.product.is_idle, polling=5)
        usable = max(painted, self.page.evaluate("now()"))
        elapsed = usable - self.page.evaluate("performance.timeOrigin")
        self._rest()
        network.detach()
        return elapsed, sum(sizes) / 1000

    def open_chat(self, length, *, by=None):
        started = self._start(work.last_word_of(length), by or self.product.opening(length))
        elapsed = self._painted() - started
        self._rest()
        return elapsed

    def load_chat(self, length):
        """From RP Studio's gallery, as a new page. The peer has no other pages to come from."""
        self.page.goto(self.product.url)
        self.page.wait_for_timeout(500)
        return self.open_chat(length, by=f"location.assign('{self.product.address(length)}')")

    def send(self, pause=0.5):
        """Milliseconds until the model has the request, and until the first word is painted."""
        word = f"reply{next(self.numbers)}x"
        purpose = "reply" if self.product.name == "RP Studio" else None
        self.model.say(work.prose(self.dice, word), purpose=purpose)
        self.page.locator(self.product.box).fill(work.prose(self.dice))
        self.page.wait_for_timeout(200 * pause)
        started = self._start(word, f"document.querySelector('{self.product.send_button}').click()")
        painted = self._painted()
        arrived = self._replies()[-1].arrived_at + time.time() - time.monotonic()
        self._rest(pause)
        return 1000 * arrived - started, painted - started

    def uploaded_by_one_message(self):
        sizes, network = [], self.page.context.new_cdp_session(self.page)
        network.send("Network.enable")
        network.on(
            "Network.webSocketFrameSent",
            lambda frame: sizes.append(len(frame["response"]["payloadData"].encode())),
        )
        network.on(
            "Network.requestWillBeSentExtraInfo",
            lambda request: sizes.append(int(request["headers"].get("Content-Length", 0))),
        )
        self.send(pause=2)
        network.detach()
        return sum(sizes) / 1000

    def prefix_reuse(self, turns):
        """The share of prompt text that repeats the start of the request before."""
        for _ in range(turns):
            self.send(pause=0.05)
        prompts = [request.text for request in self._replies()[-turns - 1 :]]
        shared = sum(len(commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
        return 100 * shared / sum(map(len, prompts[1:])), median(map(len, prompts))

    def close(self):
        if self.page:
            self.page.context.close()

    def _replies(self):
        asked = (each for each in self.model.requests if each.path.endswith("/completions"))
        return [request for request in asked if request.purpose in (None, "reply")]

    def _start(self, word, action):
        return self.page.evaluate(
            f"""() => {{
              Object.assign(sessionStorage, {{ awaited: '{word}', painted: '' }});
              const started = now();
              {action};
              return started;
            }}"""
        )

    def _painted(self):
        painted = self.page.wait_for_function("() => Number(sessionStorage.painted)", polling=100)
        return painted.json_value()

    def _rest(self, pause=1.0):
        """Until the page is idle, and so is its server."""
        self.page.wait_for_function(self.product.is_idle, polling=50)
        server = psutil.Process(self.product.process.pid)
        server.cpu_percent()
        self.page.wait_for_timeout(1000 * pause)
        while server.cpu_percent() > 30:
            self.page.wait_for_timeout(100 + 1000 * pause)
