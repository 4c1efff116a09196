"""What the web, worker and Beat processes of a hosted site do before they start."""

import click
import django
from django.conf import settings
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor


def prepare(*, watch_beat: bool = False) -> None:
    django.setup()
    if not (settings.REDIS_URL and connection.vendor == "postgresql"):
        raise click.ClickException(
            "This needs DATABASE_URL and REDIS_URL. Without them, use `rpstudio serve`."
        )
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise click.ClickException(
            f"The database in DATABASE_URL does not answer: {error}"
        ) from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise click.ClickException("The database is out of date. Run `rpstudio migrate` first.")
    connection.close()

    from rpstudio.operations import watchdog

    watchdog.start(watch_beat=watch_beat)
