"""The database's inverted index: FTS5 on SQLite, and GIN on PostgreSQL.

Every term is stored behind its scope, such as one chat, so a look-up reads that scope's rows alone
however large the site. Ranking is not left to the database: FTS5 would take its statistics from
everybody's text, and PostgreSQL keeps none.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import connection, connections, models

from rpstudio.fulltext.core.ranking import Posting
from rpstudio.fulltext.core.terms import terms_in

_VECTOR = "array_to_tsvector(string_to_array(terms, ' '))"
_SETUP = {
    "sqlite": [
        "CREATE VIRTUAL TABLE IF NOT EXISTS {table}_fts USING fts5"
        "(terms, content={table}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)",
        "CREATE TRIGGER IF NOT EXISTS {table}_added AFTER INSERT ON {table} "
        "BEGIN INSERT INTO {table}_fts (rowid, terms) VALUES (new.id, new.terms); END",
        "CREATE TRIGGER IF NOT EXISTS {table}_removed AFTER DELETE ON {table} BEGIN INSERT INTO "
        "{table}_fts ({table}_fts, rowid, terms) VALUES ('delete', old.id, old.terms); END",
    ],
    "postgresql": [
        f"CREATE INDEX IF NOT EXISTS {{table}}_fts ON {{table}} USING gin (({_VECTOR})) "
        "WITH (fastupdate = off)"
    ],
}
_LOOK_UP = {
    "sqlite": "SELECT * FROM (SELECT {number}, {place}, length "
    "FROM {table}_fts CROSS JOIN {table} ON id = {table}_fts.rowid "
    "WHERE {table}_fts MATCH %s AND {within} ORDER BY {table}_fts.rowid DESC LIMIT {limit})",
    # The sum keeps the planner from walking another index in order, testing every row.
    "postgresql": "(SELECT {number}, {place}, length FROM {table} "
    f"WHERE {_VECTOR} @@ %s::tsquery AND {{within}} ORDER BY id + 0 DESC LIMIT {{limit}})",
}

MAX_TERMS = 64


class Indexed(models.Model):
    """A row that can be found by its terms. It is replaced, never updated."""

    terms = models.TextField()
    length = models.PositiveIntegerField()

    #: The columns by which results are named, and by which a look-up can be narrowed.
    PLACE = POSITION = "id"

    class Meta:
        abstract = True

    def set_terms(self, scope: object, text: str) -> None:
        terms = sorted(terms_in(text))
        self.terms, self.length = " ".join(f"{scope}x{term}" for term in terms), len(terms)

    @classmethod
    def postings(
        cls,
        scopes: Collection[object],
        terms: Iterable[str],
        *,
        limit: int,
        within: range | None = None,
    ) -> dict[str, list[Posting]]:
        """For each of the first `MAX_TERMS` terms, the newest `limit` rows that hold it."""
        wanted = list(terms)[:MAX_TERMS]
        if not wanted or not scopes:
            return {}
        narrowed = "TRUE"
        if within is not None:
            narrowed = f"{cls.POSITION} BETWEEN {within.start:d} AND {within.stop - 1:d}"
        parts = {"table": cls._meta.db_table, "place": cls.PLACE, "within": narrowed}
        look_ups = (
            _LOOK_UP[connection.vendor].format(number=number, limit=int(limit), **parts)
            for number in range(len(wanted))
        )
        # A term is made of letters and digits, so quoting it is all that it needs.
        quote, either = ('"', " OR ") if connection.vendor == "sqlite" else ("'", " | ")
        queries = [either.join(f"{quote}{s}x{term}{quote}" for s in scopes) for term in wanted]
        found = defaultdict(list)
        with connection.cursor() as cursor:
            cursor.execute(" UNION ALL ".join(look_ups), queries)
            for number, place, length in cursor.fetchall():
                found[wanted[number]].append((place, length))
        return found

    @classmethod
    def install_index(cls, using: str, **signal: Any) -> None:
        """After every migration, since SQLite drops a table's triggers when it alters the table."""
        database, table = connections[using], cls._meta.db_table
        if table in database.introspection.table_names():
            with database.cursor() as cursor:
                for statement in _SETUP[database.vendor]:
                    cursor.execute(statement.format(table=table))
