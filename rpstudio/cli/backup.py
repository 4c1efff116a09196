from pathlib import Path

import click

from rpstudio.cli._site import open_site, site_command


@site_command
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole site to a zip FILE. The site may be running.

    The file holds every chat and the key to the stored API keys, so keep it private.
    """
    if not file.parent.is_dir():
        raise click.BadParameter(f"There is no folder {file.parent}.", param_hint="FILE")
    open_site()
    from django.conf import settings

    from rpstudio.operations.backups import back_up

    back_up(file)
    click.echo(f"Backed up to {file}, with the uploads and the secret key of {settings.DATA_DIR}.")
