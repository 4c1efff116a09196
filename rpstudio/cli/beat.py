import click

from rpstudio.celery import app
from rpstudio.operations.processes import prepare


@click.command()
def beat() -> None:
    """Send a hosted site's scheduled work to its workers. One is enough; a second does no harm."""
    prepare()
    app.start(["--quiet", "beat", "--max-interval=5"])
