"""Querysets whose SQL is written once.

The ORM takes several times as long to write a small query as the database takes to answer it. That
matters only for the few that stand between Send and the first word. No rows are kept, so nothing
here can be stale.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import connection
from django.db.models import DateTimeField, Expression, Field, QuerySet, UUIDField
from django.db.models import query as querysets

P = ParamSpec("P")
Row = TypeVar("Row")

#: The types of argument that a database may want in a form of its own.
_FIELDS = {UUID: UUIDField, datetime: DateTimeField}


def compiled(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """`build` is called once, with blanks for its arguments, and may only filter by them.

    Annotate the arguments, and pass them by position. Rows are model instances, with what
    `select_related` names, or the tuples of `values_list`.
    """
    kinds = [argument.annotation for argument in signature(build).parameters.values()]

    @cache
    def statement() -> _Statement:
        blanks = (_Blank(place, _FIELDS.get(kind, Field)()) for place, kind in enumerate(kinds))
        with_blanks: Callable[..., QuerySet[Any, Row]] = build
        return _Statement(with_blanks(*blanks))

    @wraps(build)
    def run(*arguments: P.args, **_: P.kwargs) -> list[Row]:
        if len(arguments) != len(kinds):
            raise TypeError(f"{build.__name__} takes {len(kinds)} arguments, by position")
        return statement().rows(arguments)

    return run


class _Blank(Expression):
    def __init__(self, position: int, field: Field[Any, Any]) -> None:
        super().__init__(field)
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)

    def filled(self, arguments: Sequence[object]) -> Any:
        return self.output_field.get_db_prep_value(arguments[self.position], connection)


class _Statement:
    """What Django's `ModelIterable` works out anew for each query, worked out once."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        compiler: Any = queryset.query.get_compiler(queryset.db)
        self._compiler, self._model, self._database = compiler, queryset.model, queryset.db
        self._sql, self._parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        self._converters = compiler.get_converters(columns)
        self._as_tuples = not queryset.query.default_cols
        if not self._as_tuples:
            own = compiler.klass_info["select_fields"]
            self._names = [columns[index].target.attname for index in own]
            self._related = querysets.get_related_populators(  # type: ignore[call-arg]
                compiler.klass_info, compiler.select, queryset.db
            )

    def rows(self, arguments: Sequence[object]) -> list[Any]:
        filled = [p.filled(arguments) if isinstance(p, _Blank) else p for p in self._parameters]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, filled)
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        return list(map(tuple if self._as_tuples else self._instance, rows))

    def _instance(self, row: Sequence[object]) -> Any:
        instance = self._model.from_db(self._database, self._names, row[: len(self._names)])
        for related in self._related:
            related.populate(row, instance)
        return instance
