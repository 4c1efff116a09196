"""The database's inverted index: FTS5 on SQLite, and GIN on PostgreSQL.

Every term is stored behind its scope, such as one chat, so a look-up reads that scope's rows alone
however large the site. Ranking is not left to the database: FTS5 would take its statistics from
everybody's text, and PostgreSQL keeps none.
"""

import json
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
    "sqlite": """
        SELECT (
            SELECT json_group_array(json_array(place, length)) FROM (
                SELECT found.{place} AS place, found.length FROM {table}_fts
                CROSS JOIN {table} AS found ON found.id = {table}_fts.rowid
                WHERE {table}_fts MATCH wanted.value AND found.{position} BETWEEN %s AND %s
                ORDER BY {table}_fts.rowid DESC LIMIT %s
            )
        ) FROM json_each(%s) AS wanted ORDER BY wanted.key""",
    # The sums keep the planner from walking another index, and testing every row for the term.
    "postgresql": f"""
        SELECT (
            SELECT coalesce(json_agg(json_build_array(place, length)), '[]')::text FROM (
                SELECT {{place}} AS place, length FROM {{table}}
                WHERE {_VECTOR} @@ query::tsquery AND {{position}} + 0 BETWEEN %s AND %s
                {{order}} LIMIT %s
            ) AS found
        ) FROM json_array_elements_text(%s::json) WITH ORDINALITY AS wanted (query, number)
        ORDER BY number""",
}

MAX_TERMS = 64
EVERYWHERE = range(2**63)


class Indexed(models.Model):
    """A row that can be found by its terms. It is replaced, never updated."""

    length = models.PositiveIntegerField()
    #: SQLite reads through a long value to reach the columns after it, so keep this one last.
    terms = models.TextField()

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
        within: range = EVERYWHERE,
        newest: bool = True,
    ) -> dict[str, list[Posting]]:
        """For each of the first `MAX_TERMS` terms, up to `limit` rows that hold it.

        To find the newest, PostgreSQL must read them all.
        """
        wanted = list(terms)[:MAX_TERMS]
        if not wanted or not scopes:
            return {}
        names = {"table": cls._meta.db_table, "place": cls.PLACE, "position": cls.POSITION}
        order = "ORDER BY id + 0 DESC" if newest else ""
        look_up = _LOOK_UP[connection.vendor].format(order=order, **names)
        # A term is made of letters and digits, so quoting it is all that it needs.
        quote, either = ('"', " OR ") if connection.vendor == "sqlite" else ("'", " | ")
        queries = [either.join(f"{quote}{s}x{term}{quote}" for s in scopes) for term in wanted]
        with connection.cursor() as cursor:
            cursor.execute(look_up, [within.start, within.stop - 1, limit, json.dumps(queries)])
            found = zip(wanted, (json.loads(rows) for (rows,) in cursor.fetchall()), strict=True)
        return {term: rows for term, rows in found if rows}

    @classmethod
    def install_index(cls, using: str, **signal: Any) -> None:
        """After every migration, since SQLite drops a table's triggers when it alters the table."""
        database, table = connections[using], cls._meta.db_table
        if table in database.introspection.table_names():
            with database.cursor() as cursor:
                for statement in _SETUP[database.vendor]:
                    cursor.execute(statement.format(table=table))
