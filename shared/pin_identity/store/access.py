"""Reading users' access, through a cache in each function instance.

A warm instance cannot be told to forget an entry. So each entry carries the id of the user's last
event and the revision of each role. The statement that reads the user also compares those, and
sends the assignments again only if one differs. Committing a change therefore invalidates it.
A change to a team's grant writes to none of its members, and so renews its role's revision.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from cachetools import LRUCache

from pin_identity.domain.access import Access, AssignedEntitlement
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.store.database import Database
from pin_identity.store.rows import Row, as_array

# The cache's size, counted in assignments and permissions, which take some hundreds of bytes each.
_CAPACITY = 50_000


class _Entry(NamedTuple):
    event_id: UUID | None
    revisions: dict[str, str]
    entitlements: list[AssignedEntitlement]
    weight: int


class PermissionCache:
    def __init__(self, capacity: int = _CAPACITY) -> None:
        self._entries: LRUCache[str, _Entry] = LRUCache(capacity, lambda entry: entry.weight)

    def read(self, db: Database, user_ids: Collection[UUID]) -> dict[UUID, Access]:
        """The access of those who exist, as of the database's clock when the statement runs."""
        known = {id_: entry for id_ in user_ids if (entry := self._entries.get(f"perm:{id_}"))}

        def access(row: Row) -> Access:
            entry = known[row["user_id"]] if row["roles"] is None else self._remember(row)
            return Access(
                user_id=row["user_id"],
                company_id=row["company_id"],
                status=UserStatus(row["status"]),
                version=row["access_version"],
                entitlements=entry.entitlements,
                now=row["now"],
                block_at=row["block_at"],
            )

        entries = known.values()
        return db.query(
            """SELECT * FROM identity.read_entitlements(
                %(user_ids)s, %(event_ids)s, %(role_ids)s, %(revisions)s)""",
            lambda rows: {row["user_id"]: access(row) for row in rows},
            user_ids=as_array(user_ids),
            event_ids=as_array(entry.event_id for entry in entries if entry.event_id),
            role_ids=as_array({id_ for entry in entries for id_ in entry.revisions}),
            revisions=as_array({id_ for entry in entries for id_ in entry.revisions.values()}),
        )

    def _remember(self, row: Row) -> _Entry:
        revisions, granted, weight = {}, [], 1
        for role_id, (revision, code, listed), assignments in row["roles"]:
            revisions[role_id] = revision
            if assignments is None:  # None of them is in force.
                continue
            permissions = frozenset(listed)
            weight += len(permissions) + len(assignments)
            granted += [
                (granted_at, id_, _entitlement(code, permissions, id_, *rest))
                for granted_at, id_, *rest in assignments
            ]
        # The event lists them in this order too: by the time of the grant, then by id.
        entitlements = [entitlement for *_, entitlement in sorted(granted)]
        entry = _Entry(row["last_event_id"], revisions, entitlements, weight)
        if weight <= self._entries.maxsize:
            self._entries[f"perm:{row['user_id']}"] = entry
        return entry


def _entitlement(
    code: str,
    permissions: frozenset[str],
    id_: str,
    team_grant_id: str | None,
    end: str | None,
    type_: str,
    *ids: Any,
) -> AssignedEntitlement:
    return AssignedEntitlement(
        scope=Scope(ScopeType(type_), *(each and UUID(each) for each in ids)),
        permissions=permissions,
        expires_at=datetime.fromisoformat(end) if end else None,
        assignment_id=UUID(id_),
        role_code=code,
        team_grant_id=UUID(team_grant_id) if team_grant_id else None,
    )
