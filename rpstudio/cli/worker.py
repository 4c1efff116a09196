import click

from rpstudio.cli._site import join_hosted_site, site_command


@site_command
@click.option("--threads", default=8, show_default=True, type=click.IntRange(1))
def worker(threads: int) -> None:
    """Run a hosted site's background jobs: summaries, memory and scheduled work."""
    join_hosted_site()
    from rpstudio.celery import app

    # Jobs wait on models, not on the processor, and workers have nothing to tell each other.
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", "--pool=threads", f"--concurrency={threads}", *alone])
