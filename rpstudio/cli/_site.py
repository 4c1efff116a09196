"""What the commands that work on a site share. Nothing heavy loads until one of them runs."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click


@contextmanager
def loading() -> Iterator[None]:
    """For imports, which leave no garbage and would spend a third of their time looking for it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def site_command(run: Callable[..., None]) -> click.Command:
    """Takes `--data-dir`, and says in a line what is wrong with the machine or the environment."""

    @click.command()
    @click.option(
        "--data-dir",
        type=click.Path(file_okay=False, path_type=Path),
        help="Where the secret key, the uploads and a one-computer site's database are kept.",
    )
    @wraps(run)
    def command(data_dir: Path | None, **options: Any) -> None:
        if data_dir:
            os.environ["RPSTUDIO_DATA_DIR"] = str(data_dir)
        from django.core.exceptions import ImproperlyConfigured
        from django.db import OperationalError

        try:
            run(**options)
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be used: {error}") from None
        except (ImproperlyConfigured, OSError) as error:
            raise click.ClickException(str(error)) from None

    return command


def open_site() -> None:
    # Django's checks are for the tests and `manage check`, not for every worker that starts.
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    with loading():
        import django
        from django.db import connection

        django.setup()
    if connection.vendor == "postgresql":
        # The pool would try again for a quarter of a minute, and then not say why it had failed.
        with connection.wrap_database_errors:
            connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]


def bring_up_to_date() -> None:
    from django.core.management import call_command
    from django.db import connection

    from characters.starters import install_starters

    if not connection.introspection.table_names():
        click.echo("Setting up a new site…", err=True)
    call_command("migrate", verbosity=0)
    install_starters()


def join_hosted_site(*, watch_beat: bool = False) -> None:
    open_site()
    from django.conf import settings
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from rpstudio.operations import watchdog

    if not (settings.REDIS_URL and connection.vendor == "postgresql"):
        raise click.ClickException(
            "This needs DATABASE_URL and REDIS_URL. Without them, use `rpstudio serve`."
        )
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise click.ClickException("The database is out of date. Run `rpstudio migrate` first.")
    connection.close()
    watchdog.start(watch_beat=watch_beat)


def listening(run: Callable[..., None]) -> Callable[..., None]:
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
    )
    port = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
    return host(port(run))


def listen(host: str, port: int, on_ready: Callable[[int], None]) -> None:
    with loading():
        from django.urls import reverse

        from rpstudio import server

        reverse("account")  # Loads every view, which the first visitor would otherwise wait for.
    try:
        server.run_web(host, port, on_ready)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
