from pathlib import Path

import click
import django
from django.db import DatabaseError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole site to a zip FILE. The site may be running.

    The file holds every chat and the key to the stored API keys, so keep it private.
    """
    django.setup()
    from rpstudio.operations.backups import BackupError, back_up

    try:
        back_up(file)
    except (BackupError, DatabaseError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Backed up to {file}.")
