"""The calls about the policies of roles."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from pin_identity.client.replies import Assignment, Reply, parse
from pin_identity.client.routes import Ids, Listing, Routes
from pin_identity.domain.times import format_term


class Policy(Reply):
    role_id: UUID
    max_term: timedelta | None
    comment_required: bool
    self_grant: bool
    conflicts_with: list[UUID]
    # The roles whose policies name this one. They conflict with it too.
    listed_by: list[UUID]


class Violation(Assignment):
    # The policy's fields that the assignment breaks, such as `maxTerm`.
    rules: list[str]
    conflicting_assignment_ids: list[UUID]


class PolicyRoutes(Routes):
    def get_policy(self, *, company: UUID, role_id: UUID) -> Policy:
        return parse(Policy, self.connection.get(f"roles/{role_id}/policy", company=company))

    def put_policy(
        self,
        *,
        company: UUID,
        role_id: UUID,
        max_term: timedelta | None,
        comment_required: bool,
        self_grant: bool,
        conflicts_with: Collection[UUID],
        dry_run: bool = False,
    ) -> Policy:
        """Replace the whole policy."""
        body = {
            "maxTerm": format_term(max_term) if max_term else None,
            "commentRequired": comment_required,
            "selfGrant": self_grant,
            "conflictsWith": list(conflicts_with),
        }
        path = f"roles/{role_id}/policy"
        reply = self.connection.write("PUT", path, body, company=company, dry_run=dry_run)
        return parse(Policy, reply)

    def list_violations(
        self, *, company: UUID, user_id: Ids | None = None, role_id: UUID | None = None
    ) -> Listing[Violation]:
        """The assignments that have not ended, and that a policy would not allow today."""
        return self._list(Violation, "policy-violations", company, userId=user_id, roleId=role_id)
