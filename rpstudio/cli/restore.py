from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO

import click

from rpstudio.cli._site import open_site, site_command


@site_command
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Discard the site that is here now.")
def restore(file: IO[bytes], replace: bool) -> None:
    """Make this site the one in a backup FILE, whichever database that one used.

    FILE may be - for standard input. Processes that are running start afresh by themselves.
    """
    open_site()
    from django.conf import settings

    from rpstudio.operations import backups

    with TemporaryFile() as copy:
        if not file.seekable():  # A zip is read from its end.
            copyfileobj(file, copy)
            file = copy
        backups.restore(file, replace=replace)
    click.echo(f"Restored. The uploads and the secret key are in {settings.DATA_DIR}.")
