"""Query strings: the dry run of a write, the names of a read, and a list's pages and filters."""

import re
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import parse_qsl

from pydantic import BeforeValidator, Field, PlainValidator

from pin_identity.domain import limits
from pin_identity.domain.errors import Fault, Invalid
from pin_identity.domain.pages import Cursor, Window
from pin_identity.domain.resource import fold_name
from pin_identity.domain.tenants import ALL_COMPANIES, Within
from pin_identity.domain.times import parse_instant
from pin_identity.runtime.inputs import Fields, Id, Input, any_case


def _pairs(text: str) -> list[tuple[str, str]]:
    try:
        return parse_qsl(text, keep_blank_values=True, errors="strict")
    except ValueError:
        raise Invalid(Fault("query", "is not percent-encoded UTF-8")) from None


def _instant(value: str) -> datetime:
    # A plus sign that was not escaped arrives as a space.
    return parse_instant(re.sub(r"(?<=\d) (?=\d\d(:?\d\d)?$)", "+", value))


QueryInstant = Annotated[datetime, BeforeValidator(_instant)]
Ids = Annotated[list[Id], Field(max_length=limits.USERS_PER_FILTER)]
UserIds = Ids


class Order(StrEnum):
    OLDEST_FIRST = "asc"
    NEWEST_FIRST = "desc"


class Query(Input):
    refuses_unknown = True

    @classmethod
    def parse_query(cls, text: str) -> Self:
        return cls.parse(Fields(_pairs(text)))


class WriteQuery(Query):
    dry_run: bool = Field(False, description="Run every check and answer, but store nothing.")


class NamesQuery(Query):
    names: bool = Field(False, description="Add `names`: today's name for each id in the reply.")

    @classmethod
    def split(cls, text: str) -> tuple[Fields, Fields]:
        """This parameter, which the edge handles, and the others, which are the route's own."""
        pairs = _pairs(text)
        return (
            Fields([pair for pair in pairs if fold_name(pair[0]) == "names"]),
            Fields([pair for pair in pairs if fold_name(pair[0]) != "names"]),
        )


class PageQuery(Query):
    # The parameters that take several values: repeated, or with commas.
    lists: ClassVar[tuple[str, ...]] = ("userId", "scopeId")

    limit: int = Field(limits.PAGE_DEFAULT_ROWS, ge=1, le=limits.PAGE_ROWS)
    cursor: Annotated[Cursor, PlainValidator(Cursor.parse, json_schema_input_type=str)] | None = (
        Field(None, description="The nextCursor of the page before.")
    )

    @classmethod
    def combine(cls, name: str, values: list[Any]) -> list[Any]:
        return [",".join(values).split(",")] if name in cls.lists else values

    @property
    def window(self) -> Window:
        return Window(self.limit, self.cursor)

    @property
    def filters(self) -> dict[str, Any]:
        not_filters = {*AcrossCompanies.model_fields, *OrderedQuery.model_fields}
        return {name: value for name, value in self if name not in not_filters}


class OrderedQuery(PageQuery):
    order: Annotated[Order, any_case(Order)] | None = Field(None, description="Left out, asc.")

    @property
    def window(self) -> Window:
        return Window(self.limit, self.cursor, newest_first=self.order is Order.NEWEST_FIRST)


class AcrossCompanies(PageQuery):
    """A list under /admin, which has all companies unless it is asked for one."""

    company_id: Id | None = None

    @property
    def within(self) -> Within:
        return self.company_id or ALL_COMPANIES
