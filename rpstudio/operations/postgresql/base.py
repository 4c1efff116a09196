"""Django's PostgreSQL backend, with a pool that gets over a restart of the server at once.

The pool's own check costs a round trip for every use, and waits twice as long after each dead
connection that it finds, so that a full pool of them times out.
"""

from selectors import EVENT_READ, DefaultSelector
from typing import Any

from django.db.backends.postgresql import base
from psycopg import Connection

#: What the protocol can carry beside a statement. Deleting a long chat names more rows than this.
MOST_PARAMETERS = 65_535


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._quoting_long_lists)

    def _quoting_long_lists(self, execute: Any, sql: str, params: Any, many: bool, at: Any) -> Any:
        if not many and len(params or ()) > MOST_PARAMETERS:
            sql, params = self.ops.compose_sql(sql, params), None
        return execute(sql, params, many, at)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        connection = super().get_new_connection(conn_params)
        while self.pool and _was_hung_up_on(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection


def _was_hung_up_on(connection: Connection) -> bool:
    """The server has nothing to say to an idle connection but goodbye."""
    with DefaultSelector() as selector:
        selector.register(connection.fileno(), EVENT_READ)
        return bool(selector.select(timeout=0))
