"""Inserts very many rows that are mostly alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction


def insert_like(usual: models.Model, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row gives, by attribute name, the values in which it differs from the unsaved `usual`.

    `bulk_create` builds a model and compiles SQL for every value, which is most of its time.
    Here the usual values are prepared once, and one statement serves for all.
    """
    connection, meta = connections[DEFAULT_DB_ALIAS], usual._meta
    fields = {field.attname: field for field in meta.concrete_fields if not field.primary_key}

    def prepared(values: Mapping[str, Any]) -> dict[str, Any]:
        return {key: fields[key].get_db_prep_save(one, connection) for key, one in values.items()}

    shared = prepared({name: getattr(usual, name) for name in fields})
    quoted = connection.ops.quote_name
    columns = ", ".join(quoted(str(field.column)) for field in fields.values())
    blanks = ", ".join(["%s"] * len(fields))
    values = [list((shared | prepared(row)).values()) for row in rows]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quoted(meta.db_table)} ({columns}) VALUES ({blanks})", values
        )
