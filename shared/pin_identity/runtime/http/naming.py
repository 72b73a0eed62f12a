"""Answering `names=true`: finding the ids in a reply, and adding today's name for each.

An id is known by its field, and is looked up only among things of that field's kind. Otherwise a
caller could write a user's id into a comment, or give it as a project's, and read back the name.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any
from uuid import UUID

from pin_identity.domain.resource import Resource
from pin_identity.runtime.http.routes import Call
from pin_identity.store import names
from pin_identity.store.names import Kind

# How the names of the fields end that hold ids of each kind.
_FIELDS = {
    Kind.USER: ("userid", "userids", "actorid"),
    Kind.ROLE: ("roleid", "conflictswith", "listedby"),
    Kind.TEAM: ("teamid",),
    Kind.PLACE: ("scopeid", "projectid", "projectgroupid", "organizationid", "companyid"),
}


def with_names(call: Call[Any], result: Resource) -> dict[str, Any]:
    body = result.model_dump(mode="json")
    # A route under /admin is about a company only if its query names one.
    company_id = call.caller.company_id or getattr(call.input, "company_id", None)
    found = names.of_things(call.db, set(_ids_in(body)), company_id=company_id)
    return body | {"names": {str(id_): name for id_, name in found.items()}}


def _ids_in(value: object, kind: Kind | None = None) -> Iterator[tuple[Kind, UUID]]:
    if isinstance(value, dict):
        for field, nested in value.items():
            # The keys of `rolePermissions` are not fields. They are codes that a person chose.
            if field != "rolePermissions":
                yield from _ids_in(nested, _kind_of(field))
    elif isinstance(value, list):
        for item in value:
            yield from _ids_in(item, kind)
    elif kind and isinstance(value, str):
        with suppress(ValueError):
            yield kind, UUID(value)


@lru_cache(maxsize=1024)
def _kind_of(field: str) -> Kind | None:
    return next((kind for kind, ends in _FIELDS.items() if field.lower().endswith(ends)), None)
