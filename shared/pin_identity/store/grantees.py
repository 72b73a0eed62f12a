"""What the rules of a grant must know of its user, read for any number of grants at once."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol
from uuid import UUID

from pin_identity.domain.assignments import Assignment
from pin_identity.domain.audit import Actor, ActorType
from pin_identity.domain.directory import Company, UserStatus
from pin_identity.domain.policies import Placed, Policy, Rival
from pin_identity.domain.scopes import Scope
from pin_identity.store.database import Database, Deferred
from pin_identity.store.rows import Row, as_array


class RoleForUser(Protocol):
    """An assignment, or a grant that would make one."""

    @property
    def user_id(self) -> UUID: ...
    @property
    def role_id(self) -> UUID: ...
    @property
    def scope(self) -> Scope: ...
    @property
    def team_grant_id(self) -> UUID | None: ...


class Grantee(NamedTuple):
    company: Company | None
    """It is `None` for platform staff."""
    status: UserStatus
    running: int
    """How many of their assignments have not ended."""
    running_role_ids: list[UUID]
    duplicate: Assignment | None
    """The Active assignment with the same role, scope and team grant, which may be overdue."""
    queued_revoke: Actor | None
    """If a closed review has queued the revoke of `duplicate`: the actor that it is to have."""
    policy: Policy | None
    """Their company's policy for the role. It is `None` if the company has no policy at all."""
    rivals: list[Rival]


def read(db: Database, wanted: Sequence[RoleForUser]) -> Deferred[list[Grantee | None]]:
    """One for each wanted grant, in their order. It is `None` where there is no such user."""

    def in_order(rows: list[Row]) -> list[Grantee | None]:
        found = {row["number"]: _grantee(row) for row in rows}
        return [found.get(number) for number in range(1, len(wanted) + 1)]

    return db.defer(
        """SELECT * FROM identity.read_grantees(
            %(users)s, %(roles)s, %(groups)s, %(projects)s, %(team_grants)s)""",
        in_order,
        users=as_array(each.user_id for each in wanted),
        roles=as_array(each.role_id for each in wanted),
        groups=as_array(each.scope.project_group_id for each in wanted),
        projects=as_array(each.scope.project_id for each in wanted),
        team_grants=as_array(each.team_grant_id for each in wanted),
    )


def _grantee(row: Row) -> Grantee:
    return Grantee(
        company=row["company"] and Company.model_validate(row["company"]),
        status=UserStatus(row["status"]),
        running=row["running"],
        running_role_ids=row["running_role_ids"] or [],
        duplicate=row["duplicate"] and Assignment.model_validate(row["duplicate"]),
        queued_revoke=row["queued_revoke"] and Actor(ActorType.SYSTEM, *row["queued_revoke"]),
        policy=row["policy"] and Policy.model_validate(row["policy"]),
        rivals=[_rival(*each) for each in row["rivals"] or ()],
    )


def _rival(fields: Row, group_id: str | None, is_known: bool) -> Rival:
    held = Assignment.model_validate(fields)
    return Rival(held, Placed(held.scope, UUID(group_id) if group_id else None, is_known))
