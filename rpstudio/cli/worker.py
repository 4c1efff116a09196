import click

from rpstudio.celery import app
from rpstudio.operations.processes import prepare


@click.command()
@click.option("--threads", default=8, show_default=True, type=click.IntRange(1))
def worker(threads: int) -> None:
    """Run a hosted site's background jobs: summaries, memory and scheduled work."""
    prepare()
    # Jobs wait on models, not on the processor, and workers have nothing to tell each other.
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--pool=threads", f"--concurrency={threads}", *alone])
