import json
from collections.abc import Sequence
from datetime import datetime
from typing import BinaryIO

import click

from chatsettings.core import rehearsal
from chatsettings.core.shapes import read_json
from rpstudio.decoding import decoded
from rpstudio.problems import Problem, Refused


@click.command()
@click.argument("file", type=click.File("rb"))
def rehearse(file: BinaryIO) -> None:
    """Play a script against chat settings, with no database and no model.

    Prints each step's result as JSON. Exits with 1 if a result is not what the step expects, or if
    the script cannot be played.
    """
    if not (found := decoded(file.read())):
        raise click.ClickException("The script is not a text file.")
    try:
        script = read_json(found.text)[0]
        rehearsed = rehearsal.rehearse(script, datetime.now().astimezone())
    except Refused as refusal:
        report({"problems": [problem.as_json() for problem in refusal.problems]}, refusal.problems)
    else:
        problems = [mismatch.problem for mismatch in rehearsed.mismatches]
        report({"steps": rehearsed.results}, problems)


def report(output: object, problems: Sequence[Problem]) -> None:
    click.echo(json.dumps(output, ensure_ascii=False).encode())
    for problem in problems:
        place = ":".join(str(part) for part in (problem.path, problem.line, problem.column) if part)
        click.echo(f"{place or 'script'}: {problem.message()}", err=True)
    if problems:
        raise SystemExit(1)
