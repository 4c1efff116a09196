"""A whole site in one zip file: every table, the uploads and the secret keys.

Tables are read and written as the migrations that were applied at the time define them. So a new
version can back up a site before it migrates, and can restore what an older one backed up.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import move
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from click import ClickException
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import FileField, Model

from rpstudio import environment
from rpstudio.accounts.models import User
from rpstudio.operations import tables, watchdog

Migrations = list[tuple[str, str]]

MANIFEST = "rpstudio-backup.json"


class BackupError(ClickException):
    pass


def back_up(path: Path) -> None:
    """Only its owner may read the file, and it gets its name only once it is whole."""
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        try:
            with ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                named = _write_tables(archive)
                missing = named - _write_uploads(archive)
        except BaseException:
            Path(draft.name).unlink()
            raise
    # A few may have been deleted meanwhile. Most are missing only from some other site's folder.
    if 2 * len(missing) > len(named):
        kept = Path(draft.name).replace(f"{path}.incomplete")
        raise BackupError(
            f"{len(missing)} of the site's {len(named)} uploads are not in {settings.DATA_DIR}, so "
            f"its secret key may not be either. Name the right folder with --data-dir. "
            f"What was found is in {kept}."
        )
    Path(draft.name).replace(path)


def _write_tables(archive: ZipFile) -> set[str]:
    """Returns the uploads that their rows name."""
    with _snapshot():
        executor = MigrationExecutor(connection)
        migrations = sorted(_applied(executor))
        if not migrations:
            raise BackupError(f"There is no site here yet. The data folder is {settings.DATA_DIR}.")
        if not executor.loader.graph.nodes.keys() >= {*migrations}:
            raise BackupError("This site was run by a newer RP Studio. Back it up with that one.")
        keys = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
        archive.writestr(MANIFEST, json.dumps({"migrations": migrations, "secret_keys": keys}))
        models = _tables_after(executor, migrations)
        for model in models:
            with archive.open(_member_for(model), "w", force_zip64=True) as member:
                member.writelines(tables.dump(model))
        return _uploads_named_in(models)


def _uploads_named_in(models: list[type[Model]]) -> set[str]:
    return {
        f"uploads/{name}"
        for model in models
        for field in model._meta.local_concrete_fields
        if isinstance(field, FileField)
        for name in model._base_manager.values_list(field.name, flat=True)
        if name
    }


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view that holds up no writer. On SQLite, `atomic` would take the write lock."""
    postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if postgresql else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_uploads(archive: ZipFile) -> set[str]:
    for file in Path(settings.MEDIA_ROOT).rglob("*"):
        with suppress(FileNotFoundError):  # Its owner has deleted it meanwhile.
            if file.is_file():
                archive.write(file, file.relative_to(settings.DATA_DIR), ZIP_STORED)
    return {*archive.namelist()}


def restore(file: IO[bytes], *, replace: bool = False) -> None:
    try:
        with ZipFile(file) as archive:
            if archive.testzip() or MANIFEST not in archive.namelist():
                raise BadZipFile
            replaced = _restore_from(archive, replace)
    except IntegrityError as error:
        raise BackupError(f"Nothing was restored, as the tables disagree: {error}") from None
    except OSError as error:
        raise BackupError(f"Nothing was restored: {error}") from None
    except (BadZipFile, zlib.error):
        raise BackupError("The file is damaged, or is no backup. Nothing was changed.") from None
    call_command("migrate", verbosity=0)
    watchdog.announce_restore()
    _remove_uploads(replaced)


def _restore_from(archive: ZipFile, replace: bool) -> set[str]:
    """Returns the uploads that only the replaced site had."""
    manifest, executor = json.loads(archive.read(MANIFEST)), MigrationExecutor(connection)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    _check_target(executor, migrations, replace)
    pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in pending if (step[0].app_label, step[0].name) in migrations]
    state = executor.migrate(migrations, plan)
    # This makes the triggers that fill the search indexes as the rows go in.
    emit_post_migrate_signal(0, False, connection.alias, apps=state.apps, plan=plan)
    models = _tables_after(executor, migrations)
    with transaction.atomic():
        former = _uploads_named_in(models)
        names = [model._meta.db_table for model in models]
        connection.ops.execute_sql_flush(
            connection.ops.sql_flush(no_style(), names, allow_cascade=True)
        )
        for model in models:
            _load(archive, model)
        connection.check_constraints()
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
        _extract_uploads(archive)
        environment.adopt_secret_keys(settings.DATA_DIR, manifest["secret_keys"])
        return former - _uploads_named_in(models) - {*archive.namelist()}


def _extract_uploads(archive: ZipFile) -> None:
    """Each gets its name only once it is whole, so a full disk cuts short none that is here."""
    Path(settings.MEDIA_ROOT).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=settings.MEDIA_ROOT) as drafts:
        for name in archive.namelist():
            if name.startswith("uploads/") and not name.endswith("/"):
                whole = Path(archive.extract(name, drafts))
                file = settings.DATA_DIR / whole.relative_to(drafts)
                file.parent.mkdir(parents=True, exist_ok=True)
                move(whole, file)


def _remove_uploads(names: set[str]) -> None:
    """A name or a link that leads out of the uploads folder is not followed."""
    folder = Path(settings.MEDIA_ROOT).resolve()
    for file in (settings.DATA_DIR / name for name in names):
        if file.resolve().is_relative_to(folder) and file.is_file():
            file.unlink(missing_ok=True)


def _check_target(executor: MigrationExecutor, migrations: Migrations, replace: bool) -> None:
    if not executor.loader.graph.nodes.keys() >= {*migrations}:
        raise BackupError("This backup was made by a newer RP Studio. Upgrade this one first.")
    if _applied(executor) - {*migrations}:
        raise BackupError("This database is newer than the backup. Restore into an empty one.")
    has_accounts = User._meta.db_table in connection.introspection.table_names()
    if has_accounts and User.objects.exists() and not replace:
        raise BackupError("This site has accounts. Add --replace to put the backup in its place.")


def _load(archive: ZipFile, model: type[Model]) -> None:
    try:
        with archive.open(_member_for(model)) as lines:
            tables.load(model, lines)
    except (KeyError, DatabaseError) as error:
        table = model._meta.db_table
        raise BackupError(f"{table} was not restored, so nothing was: {error}") from None


def _applied(executor: MigrationExecutor) -> set[tuple[str, str]]:
    """Without those that a squashed migration stands for."""
    replaced = {key for each in executor.loader.replacements.values() for key in each.replaces}
    return {*executor.loader.applied_migrations} - (replaced - executor.loader.graph.nodes.keys())


def _tables_after(executor: MigrationExecutor, migrations: Migrations) -> list[type[Model]]:
    return tables.tables_of(executor.loader.project_state(migrations).apps)


def _member_for(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"
