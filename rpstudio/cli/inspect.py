import json
from collections.abc import Iterator
from pathlib import Path

import click

from rpstudio.problems import Problem, Refused
from rpstudio.transfer.core.files import files_in, read_file, whole
from rpstudio.transfer.core.reading import Reading


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
def inspect(files: tuple[Path, ...]) -> None:
    """Read files as an import would, with no database.

    Prints a line of JSON for each file, and for each file inside a ZIP. Exits with 1 if any of
    them has an error.
    """
    refused = False
    for path in files:
        for name, reading in readings(path):
            refused |= bool(reading.refusal)
            line = {
                "file": name,
                "kind": reading.kind,
                "name": reading.name,
                "counts": reading.counts,
                "problems": [problem.as_json() for problem in reading.problems],
            }
            click.echo(json.dumps(line, ensure_ascii=False).encode(errors="replace"))
    if refused:
        raise SystemExit(1)


def readings(path: Path) -> Iterator[tuple[str, Reading]]:
    try:
        with path.open("rb") as file:
            if inside := files_in(file):
                yield from ((f"{path}/{one.path}", read_file(one)) for one in inside)
            else:
                yield str(path), read_file(whole(path.name, file))
    except Refused as refusal:
        yield str(path), Reading(path.stem, refusal=refusal.problems)
    except OSError as error:
        problem = Problem("file.unreadable", "%(cause)s.", {"cause": error.strerror})
        yield str(path), Reading(path.stem, refusal=(problem,))
