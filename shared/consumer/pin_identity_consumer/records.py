"""Turns a record's value into what a cache keeps: a user, a version and their holdings."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypeAlias, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    with_config,
)
from pydantic.alias_generators import to_camel
from pydantic_core import to_json
from typing_extensions import TypedDict  # Pydantic cannot use Python 3.11's own.

from pin_identity_consumer._holdings import (
    CROWD,
    ORGANIZATIONS,
    Held,
    Holdings,
    place_of,
    sort_crowds,
)
from pin_identity_consumer._ids import as_text
from pin_identity_consumer.errors import UnreadableError

Value: TypeAlias = bytes | str | Mapping[str, Any] | BaseModel | None

UNKNOWN_COMPANY = b"?"  # None would mean the platform's own staff.


class Reading(NamedTuple):
    user: str
    version: int
    holdings: Holdings
    company: bytes | None
    occurred_at: float
    """In seconds since 1970. A snapshot with no readable time counts as older than any mark."""
    left_out: int
    """How many assignments were not understood."""


# These three have only the fields that decisions need, so that a change to any other cannot fail a
# record. They are dicts because models take several times as long to make.
class _ScopeIds(TypedDict):
    organization_id: str | None
    project_group_id: str | None
    project_id: str | None


class _Assignment(TypedDict):
    role_code: str
    scope_type: str
    scope_ids: _ScopeIds
    expires_at: AwareDatetime | None


# They hold for the dicts inside a dict too. Most strings here are ids, and not worth remembering.
_SETTINGS = ConfigDict(alias_generator=to_camel, validate_by_name=True, cache_strings="keys")

T = TypeVar("T")
_OrNone = Annotated[
    T | Annotated[Any, AfterValidator(lambda _: None)], Field(union_mode="left_to_right")
]


@with_config(_SETTINGS)
class _Snapshot(TypedDict):
    event_type: NotRequired[Literal["UserAccessChangedKafkaEvent"]]
    user_id: UUID
    version: Annotated[int, Field(ge=0, lt=2**63)]
    # An assignment that is not valid becomes None, and is left out later. Rejecting the whole
    # snapshot would keep the user's old access, including whatever this snapshot revokes.
    active_assignments: list[_OrNone[_Assignment]]
    role_permissions: dict[str, tuple[str, ...]]
    # Only marks need these two, and for the same reason a bad one does not fail the snapshot.
    company_id: NotRequired[Any]
    occurred_at: NotRequired[_OrNone[AwareDatetime]]


@with_config(_SETTINGS)
class Label(TypedDict):
    user_id: str
    version: Annotated[int, Field(ge=0)]


@cache
def _labels() -> TypeAdapter[Label]:
    return TypeAdapter(Label)


@cache  # Built at its first use, which shortens the cold start of a function that reads none.
def _snapshots() -> TypeAdapter[_Snapshot]:
    return TypeAdapter(_Snapshot)


def read(value: Value) -> Reading:
    try:
        snapshot = _snapshots().validate_json(_as_json(value), strict=True)
    except ValidationError as error:
        raise UnreadableError.because_of(error) from None
    roles = snapshot["role_permissions"]
    holdings: dict[bytes | None, Any] = {}
    left_out = sum(not _hold(holdings, each, roles) for each in snapshot["active_assignments"])
    if len(snapshot["active_assignments"]) > CROWD:
        sort_crowds(holdings)
    occurred_at = snapshot.get("occurred_at")
    return Reading(
        as_text("userId", snapshot["user_id"]),
        snapshot["version"],
        holdings,
        _company(snapshot.get("company_id", "")),
        occurred_at.timestamp() if occurred_at else -math.inf,
        left_out,
    )


def peek(value: bytes | None) -> Label | None:
    """Whose snapshot this is, and which version, if it says so before its assignments.

    The service writes its events that way, so only their first fifth has to be parsed.
    """
    head, name, _ = (value or b"").partition(b'"activeAssignments"')
    try:
        label: Label = _labels().validator.validate_json(head + name + b":0}", strict=True)
    except ValidationError:
        return None
    return label


def _as_json(value: Value) -> bytes | bytearray | str:
    """A parsed snapshot is written out again, so that one set of rules reads both forms."""
    if isinstance(value, bytes | bytearray | str):
        return value
    try:
        return to_json(dict(value) if isinstance(value, Mapping) else value)
    except (TypeError, ValueError):
        raise UnreadableError("value: holds something that JSON cannot") from None


def _company(company_id: Any) -> bytes | None:
    try:
        return ORGANIZATIONS[company_id]
    except (TypeError, ValueError):
        return UNKNOWN_COMPANY


def _hold(
    holdings: dict[bytes | None, Held],
    assignment: _Assignment | None,
    roles: dict[str, tuple[str, ...]],
) -> bool:
    """Add the assignment, or return false if this library does not understand it."""
    if assignment is None or (role := assignment["role_code"]) not in roles:
        return False
    ids, expires_at = assignment["scope_ids"], assignment["expires_at"]
    try:
        key, organization = place_of(
            assignment["scope_type"],
            ids["organization_id"],
            ids["project_group_id"],
            ids["project_id"],
        )
    except ValueError:
        return False
    end = expires_at.timestamp() if expires_at else None
    permissions = _shared_permissions(roles[role])
    holdings[key] = (permissions, organization, end, _shared(role), holdings.get(key))
    return True


@lru_cache(maxsize=1024)
def _shared(role_code: str) -> str:
    """Return an equal code seen lately, if there is one, so that users share a single copy."""
    return role_code


# Users with the same permissions share one set. The references here are weak, so a set is freed
# when the last user stops holding it, and editing roles does not leak memory.
_permission_sets: WeakValueDictionary[tuple[str, ...], frozenset[str]] = WeakValueDictionary()


def _shared_permissions(names: tuple[str, ...]) -> frozenset[str]:
    return _permission_sets.get(names) or _permission_sets.setdefault(
        names, frozenset(map(str.lower, names))
    )
