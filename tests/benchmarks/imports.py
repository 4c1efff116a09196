"""Times imports at a usual size and at ten times that: `python -m tests.benchmarks.imports`.

Each job runs in a process of its own, so that its peak memory is its own. The database is a new
SQLite file, or the one that `DATABASE_URL` names.
"""

import base64
import os
import resource
import subprocess
import sys
from random import Random
from tempfile import TemporaryFile
from time import perf_counter, process_time
from zipfile import ZipFile

import django
from PIL import Image

WORDS = "the tide came in over 灯台 and she said nothing for a while 我们 明天 再来 吧".split()  # noqa: SIM905
SIZES = {"messages": 10_000, "cards": 200, "lore": 500}
dice = Random(1)


def prose(length):
    return " ".join(dice.choices(WORDS, k=length // 3))[:length]


def entries(count):
    return [
        {"keys": [f"isle{n}", f"第{n}岛"], "content": "{{char}} " + prose(400)}
        for n in range(count)
    ]


def write_messages(file, count):
    """Of 300 characters. Every tenth reply has three swipes."""
    from tests.transfer.making import as_bytes, line

    for number in range(count):
        swipes = [prose(300) for _ in range(3 if number % 20 == 0 else 1)]
        name, sent = ("Wren", "Ming")[number % 2], 1_700_000_000_000 + number
        file.write(as_bytes(line(swipes[0], name, swipes=swipes, send_date=sent)) + b"\n")


def write_cards(file, count):
    """PNGs of 400 by 600 pixels, each with 4,000 characters, 10 lore entries and a script."""
    from rpstudio.transfer.core.png import with_texts
    from tests.transfer.making import as_bytes, card, script

    with TemporaryFile() as noise:
        Image.effect_noise((400, 600), 40).save(noise, "PNG")
        noise.seek(0)
        ground = noise.read()
    with ZipFile(file, "w") as archive:
        for number in range(count):
            given = card(
                name=f"Wren {number}",
                description=prose(3_000),
                first_mes=prose(1_000),
                character_book={"entries": entries(10)},
                extensions={"regex_scripts": [script(r"/\[hp (\d+)\]/g", "<b>$1</b>")]},
            )
            text = base64.b64encode(as_bytes(given))
            archive.writestr(f"{number}.png", with_texts(ground, {"chara": text}))


def write_lore(file, count):
    from tests.transfer.making import as_bytes

    file.write(as_bytes({"entries": entries(count)}))


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(job, count):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.db import connection

    from rpstudio.accounts.models import User
    from rpstudio.transfer.imports.importer import Importer
    from rpstudio.transfer.models import Batch
    from tests.chatting import make_persona

    name = connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    user = User.objects.create(username="Ming", storage_mb=10_000)
    importer = Importer(Batch.objects.create(owner=user), make_persona(user, name="Wren"))
    with TemporaryFile() as file:
        globals()[f"write_{job}"](file, count)
        size, memory, began, spent = file.tell(), peak_megabytes(), perf_counter(), process_time()
        reports = importer.take(job, file)
        seconds, spent = perf_counter() - began, process_time() - spent
    assert not any(report.is_refused for report in reports), reports[0].problems
    print(
        f"{count:>7,} {job:<8} ({size / 2**20:5.1f} MB): {seconds:5.2f} s, {spent:5.2f} s of CPU, "
        f"{peak_megabytes() - memory:4.0f} MB more memory"
    )
    connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1], int(sys.argv[2]))
    else:
        for job, size in SIZES.items():
            for count in (size, 10 * size):
                subprocess.run([sys.executable, "-m", __spec__.name, job, str(count)], check=True)
