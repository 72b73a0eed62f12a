"""Query strings: the dry run of a write, and the paging and filters of a list."""

import re
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

from pydantic import BeforeValidator, Field, PlainValidator

from pin_identity.domain import limits
from pin_identity.domain.errors import Fault, Invalid
from pin_identity.domain.pages import Cursor, Window
from pin_identity.domain.tenants import ALL_COMPANIES, Within
from pin_identity.domain.times import parse_instant
from pin_identity.runtime.inputs import Fields, Id, Input


def _instant(value: str) -> datetime:
    # A plus sign that was not escaped arrives as a space.
    return parse_instant(re.sub(r"(?<=\d) (?=\d\d(:?\d\d)?$)", "+", value))


QueryInstant = Annotated[datetime, BeforeValidator(_instant)]
UserIds = Annotated[list[Id], Field(max_length=limits.USERS_PER_FILTER)]


class Order(StrEnum):
    OLDEST_FIRST = "asc"
    NEWEST_FIRST = "desc"


class Query(Input):
    refuses_unknown = True

    @classmethod
    def parse_query(cls, text: str) -> Self:
        try:
            pairs = parse_qsl(text, keep_blank_values=True, errors="strict")
        except ValueError:
            raise Invalid(Fault("query", "is not percent-encoded UTF-8")) from None
        return cls.parse(Fields(pairs))


class WriteQuery(Query):
    dry_run: bool = Field(False, description="Run every check and answer, but store nothing.")


class PageQuery(Query):
    limit: int = Field(limits.PAGE_DEFAULT_ROWS, ge=1, le=limits.PAGE_ROWS)
    cursor: Annotated[Cursor, PlainValidator(Cursor.parse, json_schema_input_type=str)] | None = (
        Field(None, description="The nextCursor of the page before.")
    )

    @classmethod
    def combine(cls, name: str, values: list[Any]) -> list[Any]:
        """`userId` and `scopeId` are lists: repeated, or with commas."""
        return [",".join(values).split(",")] if name in ("userId", "scopeId") else values

    @property
    def window(self) -> Window:
        return Window(self.limit, self.cursor)

    @property
    def filters(self) -> dict[str, Any]:
        return {name: value for name, value in self if name not in AcrossCompanies.model_fields}


class AcrossCompanies(PageQuery):
    """A list under /admin, which has all companies unless it is asked for one."""

    company_id: Id | None = None

    @property
    def within(self) -> Within:
        return self.company_id or ALL_COMPANIES
