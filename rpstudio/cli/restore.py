from pathlib import Path

import click
import django
from django.db import DatabaseError


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard the site that is here now.")
def restore(file: Path, replace: bool) -> None:
    """Make this site the one in a backup FILE, whichever database that one used.

    Processes that are running start afresh by themselves.
    """
    django.setup()
    from rpstudio.operations import backups

    try:
        backups.restore(file, replace=replace)
    except (backups.BackupError, DatabaseError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Restored from {file}.")
