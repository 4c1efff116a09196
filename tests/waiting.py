import time
from contextlib import suppress


def wait_until(condition, what="the condition", timeout=60, ignoring=()):
    """Returns what the condition gave. It is asked less often the longer it takes."""
    started = time.monotonic()
    while True:
        with suppress(ignoring):
            if result := condition():
                return result
        waited = time.monotonic() - started
        assert waited < timeout, f"Gave up waiting for {what}."
        time.sleep(min(0.1, max(0.005, waited / 50)))
