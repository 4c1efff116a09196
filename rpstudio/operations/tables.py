"""A table's rows as lines of JSON, which read the same into SQLite and PostgreSQL."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

_BATCH = 1000
#: SQLite stores a NUL and PostgreSQL refuses one. An escaped backslash before `u0000` is no NUL.
_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


def tables_of(apps: Apps) -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.managed and not model._meta.proxy]


def _columns(model: type[Model]) -> list["Field[Any, Any]"]:
    fields = model._meta.local_concrete_fields
    return sorted((field for field in fields if not field.generated), key=lambda field: field.name)


def dump(model: type[Model]) -> Iterator[bytes]:
    rows = model._base_manager.order_by("pk").values_list(*(c.attname for c in _columns(model)))
    for row in rows.iterator(_BATCH):
        yield json.dumps(row, ensure_ascii=False, default=_as_text).encode(errors="replace") + b"\n"


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads. Django's own JSON drops microseconds."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def load(model: type[Model], lines: Iterable[bytes]) -> None:
    """Plain inserts, since saving would send signals and stamp every `auto_now` afresh."""
    connection, columns = connections[DEFAULT_DB_ALIAS], _columns(model)
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(column.column)) for column in columns)
    blanks = ", ".join(["%s"] * len(columns))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({blanks})"

    def values(line: bytes) -> list[Any]:
        text = line.decode()
        if connection.vendor == "postgresql" and r"\u0000" in text:
            text = _NUL.sub(r"\1\\ufffd", text)
        return [
            column.get_db_prep_save(None if value is None else column.to_python(value), connection)
            for column, value in zip(columns, json.loads(text), strict=True)
        ]

    rows = map(values, lines)
    with connection.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            cursor.executemany(insert, batch)
