"""RP Studio beside SillyTavern: python -m tests.benchmarks.peer

Needs Linux, Node.js and Chromium. The peer is installed from npm, outside the checkout. Then
everything runs in a network namespace that has only loopback.
"""

import argparse
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path
from playwright.sync_api import sync_playwright

from tests.benchmarks.peer import tavern
from tests.benchmarks.peer.measuring import Driver
from tests.benchmarks.peer.studio import Studio
from tests.llm.fake import FakeModel
from tests.services import program

PRODUCTS = ("studio", "tavern")
LENGTHS = (20, 1_000, 10_000)
#: For RP Studio alone.
LONGEST = 100_000


def measure(driver, options):
    lengths, repeats, found = driver.product.lengths, options.repeats, {}
    driver.load_cold()
    loads = [driver.load_cold() for _ in range(min(repeats, 3))]
    found["Cold load to a usable chat, ms"], found["Cold load, KB"] = map(
        median, zip(*loads, strict=True)
    )
    openings = [[driver.open_chat(n) for n in (*lengths[1:], lengths[0])] for _ in range(repeats)]
    for length, times in zip((*lengths[1:], lengths[0]), zip(*openings, strict=True), strict=True):
        found[f"Opening a chat of {length:,}, ms"] = median(times)
    for length in lengths:
        if length != lengths[0]:
            driver.open_chat(length)
        if length == 1_000 and isinstance(driver.product, Studio):
            loads = [driver.load_chat(length) for _ in range(repeats)]
            found["Opening a chat of 1,000 as a new page, ms"] = median(loads)
        found[f"First send after opening {length:,}, to the first word, ms"] = driver.send(2)[1]
        to_model, to_screen = map(
            median, zip(*(driver.send() for _ in range(repeats)), strict=True)
        )
        found[f"Send to the model at {length:,}, ms"] = to_model
        found[f"Send to the first word at {length:,}, ms"] = to_screen
        found[f"Uploaded for a message at {length:,}, KB"] = driver.uploaded_by_one_message()
        if length == 1_000 and options.turns:
            reuse, size = driver.prefix_reuse(options.turns)
            found["Prompt reusable from the cache, %"] = reuse
            found["Prompt size, thousand characters"] = size / 1000
    driver.close()
    return found


def product_named(name, folder, model, options):
    if name == "studio":
        return Studio(folder, model, (*LENGTHS, LONGEST))
    return tavern.Tavern(tavern.install(options.peer_dir), folder, model, LENGTHS)


def run(options):
    results = {}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium"))
        for name in [options.only] if options.only else PRODUCTS:
            with (
                FakeModel() as model,
                product_named(name, Path(folder, name), model, options) as it,
            ):
                model.strict = None
                results[name] = measure(Driver(browser, it, model), options)
    print("| Measure | RP Studio | SillyTavern | Ratio |\n| --- | --- | --- | --- |")
    for label in sorted(next(iter(results.values())), key=lambda label: label.split()[:3]):
        ours, theirs = (results.get(name, {}).get(label) for name in PRODUCTS)
        figures = (ours, theirs, ours and theirs and theirs / ours)
        print("|", " | ".join([label, *(f"{each:,.1f}" if each else "" for each in figures)]), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-dir", type=Path, default=user_cache_path("rpstudio-peer"))
    parser.add_argument("--repeats", type=int, default=7, help="each figure is their median")
    parser.add_argument("--turns", type=int, default=130, help="for the prefix cache's figure")
    parser.add_argument("--only", choices=PRODUCTS)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.isolated:
        return run(options)
    if options.only != "studio":
        tavern.install(options.peer_dir)
    again = [sys.executable, "-m", __package__, "--isolated", *sys.argv[1:]]
    with_loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", *again]
    return os.execvp("unshare", ["unshare", "--net", "--map-root-user", *with_loopback])


main()
