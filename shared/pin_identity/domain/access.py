"""One user's access at one instant, and the questions that it answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from uuid import UUID

from pin_identity.domain import limits
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.resource import Instant, Resource
from pin_identity.domain.scopes import Path, Scope
from pin_identity_consumer.decision import Entitlement, allowing, has_ended
from pin_identity_consumer.events import ActiveAssignment, ScopeIds, Snapshot

_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class AssignedEntitlement(Entitlement):
    """An entitlement with the assignment that gives it, which the service names in its answers."""

    assignment_id: UUID
    role_code: str
    team_grant_id: UUID | None = None


class Decision(Resource):
    allowed: bool
    until: Instant | None
    via: list[UUID]

    def lasts_until(self, end: datetime | None) -> bool:
        return self.allowed and outlasts(self.until, end)


class Holder(Resource):
    user_id: UUID
    until: Instant | None
    via: list[UUID]


def outlasts(one: datetime | None, other: datetime | None) -> bool:
    """Whether the first end is no earlier than the second, where `None` is never."""
    return (one or _NEVER) >= (other or _NEVER)


def denied() -> Decision:
    return Decision(allowed=False, until=None, via=[])


@dataclass(frozen=True)
class Access:
    """`entitlements` are those that were in force when they were read, which may be some time ago.

    Every change to them raises `version`, except one: an assignment reaches its end with no write.
    So the end is judged again here, at `now`. So is `block_at`, in case its job is late.
    """

    user_id: UUID
    company_id: UUID | None
    status: UserStatus
    version: int
    entitlements: Sequence[AssignedEntitlement]
    now: datetime
    block_at: datetime | None = None

    @property
    def status_now(self) -> UserStatus:
        """A leaver is Blocked from their date on, also before `status` records that."""
        has_left = self.status.has_access and has_ended(self.block_at, self.now)
        return UserStatus.BLOCKED if has_left else self.status

    @cached_property
    def in_force(self) -> list[AssignedEntitlement]:
        """The one definition of "in force" in Python. Every answer below starts from it."""
        if not self.status_now.has_access:
            return []
        return [each for each in self.entitlements if not has_ended(each.expires_at, self.now)]

    def allows(self, permission: str, path: Path) -> bool:
        return any(allowing(self.in_force, permission, path, self.now))

    def decide(self, permission: str, path: Path) -> Decision:
        via = sorted(
            allowing(self.in_force, permission, path, self.now),
            key=lambda each: each.expires_at or _NEVER,
            reverse=True,
        )
        if not via:
            return denied()
        ids = [each.assignment_id for each in via[: limits.VIA_LENGTH]]
        return Decision(allowed=True, until=via[0].expires_at, via=ids)

    def scopes_with(self, permissions: Collection[str]) -> set[Scope]:
        """The scopes in which the user holds any of these permissions."""
        return {
            each.scope for each in self.in_force if not each.permissions.isdisjoint(permissions)
        }

    def snapshot(self) -> Snapshot:
        """It leaves `block_at` to the job, since a version must say the same here as on the topic.

        Otherwise a cache could keep an empty snapshot of someone whose date was then postponed.
        """
        in_force = replace(self, block_at=None).in_force if self.block_at else self.in_force
        return Snapshot(
            user_id=self.user_id,
            company_id=self.company_id,
            version=self.version,
            active_assignments=[
                ActiveAssignment(
                    assignment_id=each.assignment_id,
                    role_code=each.role_code,
                    scope_type=each.scope.type,
                    scope_ids=ScopeIds(**each.scope.path._asdict()),
                    expires_at=each.expires_at,
                    team_grant_id=each.team_grant_id,
                )
                for each in in_force
            ],
            role_permissions={each.role_code: sorted(each.permissions) for each in in_force},
        )
