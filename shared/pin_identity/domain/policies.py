"""A company's conditions on giving a role. They bind whatever gives or extends access."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from pydantic import Field

from pin_identity.domain.assignments import Assignment
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.resource import Resource
from pin_identity.domain.scopes import Scope, ScopeType
from pin_identity.domain.times import Duration, format_term
from pin_identity_consumer.decision import has_ended


class Placed(NamedTuple):
    """A scope, with what is known of where its project lies."""

    scope: Scope
    group_id: UUID | None = None
    is_known: bool = True

    def overlaps(self, other: "Placed") -> bool:
        """A project whose group is not known might lie in any, and so overlaps them all."""
        types = {self.scope.type, other.scope.type}
        if len(types) == 1 or ScopeType.ORGANIZATION in types:
            return self.scope == other.scope or len(types) == 2
        project, group = (self, other) if self.scope.project_id else (other, self)
        return not project.is_known or project.group_id == group.scope.project_group_id


class Rival(NamedTuple):
    """A user's assignment of a role that conflicts with the one that they are to get."""

    assignment: Assignment
    place: Placed


class Policy(Resource):
    role_id: UUID
    max_term: Duration | None = None
    comment_required: bool = False
    self_grant: bool = True
    conflicts_with: list[UUID] = Field(default_factory=list)
    listed_by: list[UUID] = Field(
        default_factory=list,
        description="The roles whose policies name this one. They conflict with it too.",
    )

    def allows_term(self, term: timedelta | None) -> bool:
        """`None` is permanent."""
        return self.max_term is None or (term is not None and term <= self.max_term)

    def require_term(self, term: timedelta | None) -> None:
        if self.max_term and not self.allows_term(term):
            longest = format_term(self.max_term)
            detail = f"The role can be given only with an end, for at most {longest}."
            raise _violation("maxTerm", detail, maxTerm=longest)

    def require_comment(self, comment: str | None) -> None:
        if self.comment_required and not comment:
            raise _violation("commentRequired", "The role can be given only with a comment.")

    def require_self_grant(self) -> None:
        if not self.self_grant:
            raise _violation(
                "selfGrant", "Nobody can give this role to themselves. Ask another manager."
            )


class Violation(Assignment):
    """An assignment that has not ended, and that its role's policy would not allow today."""

    rules: list[str] = Field(description="The policy's fields that it breaks.")
    conflicting_assignment_ids: list[UUID]


class Candidate(NamedTuple):
    """An assignment, with what a policy asks about it."""

    assignment: Assignment
    place: Placed
    is_running: bool
    has_comment: bool
    is_self_granted: bool

    def violation(
        self, policy: Policy, rivals: Iterable[Rival], *, now: datetime
    ) -> Violation | None:
        """Only what is left of its term counts, so shortening it mends a breach of `maxTerm`."""
        end = self.assignment.expires_at
        conflicting = [held.assignment_id for held, place in rivals if self.place.overlaps(place)]
        breaks = {
            "maxTerm": not policy.allows_term(end - now if end else None),
            "commentRequired": policy.comment_required and not self.has_comment,
            "selfGrant": self.is_self_granted and not policy.self_grant,
            "conflictsWith": bool(conflicting),
        }
        if rules := [rule for rule, is_broken in breaks.items() if is_broken]:
            fields = dict(self.assignment)
            return Violation(**fields, rules=rules, conflicting_assignment_ids=conflicting)
        return None


def require_no_conflict(place: Placed, rivals: Iterable[Rival], *, at: datetime) -> None:
    """Refuse access that would begin `at` this instant beside a conflicting role."""
    for held, its_place in rivals:
        if place.overlaps(its_place) and not has_ended(held.expires_at, at):
            raise _violation(
                "conflictsWith",
                f"The user holds {held.role_code} in a scope that overlaps this one, and the two "
                "roles conflict.",
                assignmentId=str(held.assignment_id),
                roleId=str(held.role_id),
            )


def _violation(rule: str, detail: str, **extra: object) -> Refusal:
    return Refusal(Code.POLICY_VIOLATION, detail, rule=rule, **extra)
