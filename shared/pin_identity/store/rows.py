"""Turning rows into results, and sets of values into parameters."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from uuid import UUID

from pydantic import BaseModel
from pydantic_core import to_json

M = TypeVar("M", bound=BaseModel)
Row = dict[str, Any]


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


def as_array(ids: Iterable[UUID | str | int | None]) -> str:
    """An array's text, for ids only. psycopg takes several times as long to adapt a list."""
    return "{" + ",".join("NULL" if id_ is None else str(id_) for id_ in ids) + "}"
