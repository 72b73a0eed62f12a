"""One connection, with statements gathered into as few round trips as their use allows.

A statement waits until some result is asked for, or its transaction ends. Then all that wait go
in one message. psycopg's pipeline mode would save the same round trips, but the server starts no
timer in the middle of a pipeline: a process frozen there would hold its locks for ever.
"""

import select
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

import psycopg
from psycopg import errors
from psycopg.rows import dict_row
from pydantic import BaseModel
from pydantic_core import to_json

from pin_identity import telemetry
from pin_identity.domain.errors import Code, Refusal

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Row = dict[str, Any]
Parameters = Mapping[str, object]

# Lambda and NAT gateways drop idle connections without a word.
_IDLE_SECONDS = 240
# RDS Proxy pins a session that sends a statement of more than 16 KB.
_MESSAGE_BYTES = 16_000
_OUTAGES = (
    psycopg.OperationalError,  # Also lock and statement timeouts.
    errors.IdleInTransactionSessionTimeout,
    errors.ReadOnlySqlTransaction,  # Still connected to the old primary after a failover.
)


class Unreachable(Refusal):
    """No connection could be made."""

    def __init__(self) -> None:
        super().__init__(Code.UNAVAILABLE, "The database cannot be reached.")


class Pending(Generic[T]):
    """The result of a statement that may not have been sent yet."""

    def __init__(
        self, db: "Database", sql: str, parameters: Parameters, read: Callable[[list[Row]], T]
    ) -> None:
        self.sql, self.parameters = sql, parameters
        self.rows: list[Row] | None = None
        self._db, self._read = db, read
        self._value: list[T] = []

    def get(self) -> T:
        if self.rows is None:
            self._db.flush()
        if self.rows is None:
            raise RuntimeError("the statement's transaction failed")
        if not self._value:
            self._value.append(self._read(self.rows))
        return self._value[0]


class Database:
    """Not for use by two threads at once. It keeps no state in the server's session."""

    def __init__(self, connect: Callable[[], psycopg.Connection[Any]]) -> None:
        """`connect` gives a connection in autocommit mode."""
        self._connect = connect
        self._connection: psycopg.Connection[Any] | None = None
        self._last_used = 0.0
        self._waiting: list[Pending[Any]] = []
        self._in_transaction = False
        self._begun = False

    def query(self, sql: str, read: Callable[[list[Row]], T], **parameters: object) -> Pending[T]:
        self._waiting.append(pending := Pending(self, sql, parameters, read))
        return pending

    def execute(self, sql: str, **parameters: object) -> None:
        self.query(sql, len, **parameters)
        if not self._in_transaction:
            self.flush()

    @contextmanager
    def transaction(self, *, commit: bool = True) -> Iterator[None]:
        """Each statement sees all that was committed before it began, which the locks rely on."""
        if self._in_transaction:
            raise RuntimeError("transactions do not nest")
        self._in_transaction = True
        try:
            self.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
            yield
            self.execute("COMMIT" if commit else "ROLLBACK")
            self.flush()
        except BaseException:
            self._roll_back()
            raise
        finally:
            self._in_transaction = self._begun = False

    def flush(self) -> None:
        statements, self._waiting = self._waiting, []
        if not statements:
            return
        # Never connect again in the middle of a transaction: its locks went with the connection.
        connection = self._connection if self._begun else self._live_connection()
        if connection is None:
            raise Unreachable
        self._begun = self._in_transaction
        try:
            _send(connection, statements)
        except _OUTAGES as error:
            if not isinstance(error, errors.LockNotAvailable):
                self.close()
            cause = telemetry.describe(error)
            raise Refusal(Code.UNAVAILABLE, f"The database did not answer ({cause}).") from error
        except (errors.UndefinedTable, errors.InvalidSchemaName) as error:
            raise Refusal(Code.UNAVAILABLE, "The database has not been migrated.") from error
        self._last_used = time.time()  # The monotonic clock may stand still while Lambda is frozen.

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _live_connection(self) -> psycopg.Connection[Any]:
        old = self._connection
        if old and not old.closed and time.time() - self._last_used < _IDLE_SECONDS:
            # An idle connection has nothing to read, unless the server has said goodbye.
            watch = select.poll()
            watch.register(old.fileno(), select.POLLIN)
            if not watch.poll(0):
                return old
        self.close()
        try:
            self._connection = self._connect()
        except psycopg.OperationalError as error:
            raise Unreachable from error
        return self._connection

    def _roll_back(self) -> None:
        self._waiting.clear()
        if self._begun and self._connection:
            with suppress(psycopg.Error):
                return self._connection.rollback()
            self.close()
        return None


def _send(connection: psycopg.Connection[Any], statements: Sequence[Pending[Any]]) -> None:
    cursor = psycopg.ClientCursor(connection, row_factory=dict_row)
    # Each statement's number goes before its parameters' names.
    text = ";\n".join(s.sql.replace("%(", f"%({n}") for n, s in enumerate(statements))
    values = {f"{n}{name}": v for n, s in enumerate(statements) for name, v in s.parameters.items()}
    message = cursor.mogrify(text, values).encode()
    if len(message) <= _MESSAGE_BYTES:
        cursor.execute(message)
        for statement in statements:
            statement.rows = _rows(cursor)
            cursor.nextset()
    else:
        bound = connection.cursor(row_factory=dict_row)
        for statement in statements:
            statement.rows = _rows(bound.execute(statement.sql, statement.parameters))


def _rows(cursor: psycopg.Cursor[Row]) -> list[Row]:
    return cursor.fetchall() if cursor.rownumber is not None else []


def clock(db: Database) -> Pending[datetime]:
    """The service's only clock. It is read when the statement runs, so after any lock before it."""
    return db.query("SELECT clock_timestamp()", scalar)


def scalar(rows: list[Row]) -> Any:
    return next(iter(rows[0].values()))


def column(rows: list[Row]) -> list[Any]:
    return [scalar([row]) for row in rows]


def one(model: type[M]) -> Callable[[list[Row]], M | None]:
    return lambda rows: model.model_validate(rows[0]) if rows else None


def many(model: type[M]) -> Callable[[list[Row]], list[M]]:
    return lambda rows: [model.model_validate(row) for row in rows]


def as_json(value: object) -> str:
    """A set of rows travels as one JSON parameter, so a statement's text never grows with it."""
    return to_json(value, by_alias=False).decode()


def as_array(ids: Iterable[UUID | str | int]) -> str:
    """An array's text, for ids only. psycopg takes several times as long to adapt a list."""
    return "{" + ",".join(map(str, ids)) + "}"
