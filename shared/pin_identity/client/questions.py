"""The calls that ask who may do what, and what has changed."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from pydantic import Field

from pin_identity.client.replies import (
    Access,
    AccessReport,
    AuditEvent,
    Decision,
    Holder,
    Me,
    Reply,
    Snapshot,
    parse,
)
from pin_identity.client.routes import Ids, Listing, Routes, company_id, order
from pin_identity.domain.tenants import ALL_COMPANIES, Within


class Check(NamedTuple):
    permission: str
    # Without it, the check is about the caller.
    user_id: UUID | None = None
    project_group_id: UUID | None = None
    project_id: UUID | None = None


class _Decisions(Reply):
    results: list[Decision] = Field(min_length=1)


class QuestionRoutes(Routes):
    def me(self, *, company: UUID | None = None) -> Me:
        """The caller. For a platform administrator, the reply's company is the one picked here."""
        return parse(Me, self.connection.get("me", company=company))

    def my_permissions(self) -> Snapshot:
        return parse(Snapshot, self.connection.get("me/permissions"))

    def check(
        self,
        *,
        company: UUID,
        permission: str,
        user_id: UUID | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
    ) -> Decision:
        """Ask whether a user may do something there. Without `user_id`, it is about the caller."""
        check = Check(permission, user_id, project_group_id, project_id)
        return self.check_all(company=company, checks=[check])[0]

    def check_all(self, *, company: UUID, checks: Iterable[Check]) -> list[Decision]:
        """Ask up to `limits.CHECKS_PER_BATCH` at once. The answers come in the same order."""
        asked = [
            {
                "permission": check.permission,
                "userId": check.user_id,
                "organizationId": company,
                "projectGroupId": check.project_group_id,
                "projectId": check.project_id,
            }
            for check in checks
        ]
        if not asked:
            return []
        reply = self.connection.ask("permissions/check", {"checks": asked}, company=company)
        return parse(_Decisions, reply).results

    def list_holders(
        self,
        *,
        company: UUID,
        permission: str,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
    ) -> Listing[Holder]:
        """Each user who may do this there, once."""
        return self._list(
            Holder,
            "permissions/holders",
            company,
            permission=permission,
            projectGroupId=project_group_id,
            projectId=project_id,
        )

    def list_access(
        self,
        *,
        company: UUID,
        user_id: Ids | None = None,
        role_id: UUID | None = None,
        permission: str | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        permanent: bool | None = None,
        self_granted: bool | None = None,
        expires_before: datetime | None = None,
        at: datetime | None = None,
    ) -> Listing[Access]:
        """Each assignment that gives access, inherited ones included."""
        return self._list(
            Access,
            "access",
            company,
            userId=user_id,
            roleId=role_id,
            permission=permission,
            projectGroupId=project_group_id,
            projectId=project_id,
            permanent=permanent,
            selfGranted=self_granted,
            expiresBefore=expires_before,
            at=at,
        )

    def access(
        self,
        *,
        company: UUID,
        user_id: Ids | None = None,
        role_id: UUID | None = None,
        permission: str | None = None,
        project_group_id: UUID | None = None,
        project_id: UUID | None = None,
        permanent: bool | None = None,
        self_granted: bool | None = None,
        expires_before: datetime | None = None,
        at: datetime | None = None,
    ) -> AccessReport:
        """All the pages of `list_access`."""
        listing = self.list_access(
            company=company,
            user_id=user_id,
            role_id=role_id,
            permission=permission,
            project_group_id=project_group_id,
            project_id=project_id,
            permanent=permanent,
            self_granted=self_granted,
            expires_before=expires_before,
            at=at,
        )
        pages = list(listing.pages())
        rows = [row for page in pages for row in page.items]
        return AccessReport(rows, sum(page.unplaced for page in pages))

    def list_audit_events(
        self,
        *,
        company: Within,
        user_id: Ids | None = None,
        actor_id: UUID | None = None,
        assignment_id: UUID | None = None,
        role_id: UUID | None = None,
        project_id: UUID | None = None,
        correlation_id: str | None = None,
        type_: str | None = None,
        since: datetime | None = None,
        before: datetime | None = None,
        newest_first: bool = False,
        with_names: bool = False,
    ) -> Listing[AuditEvent]:
        filters = {
            "userId": user_id,
            "actorId": actor_id,
            "assignmentId": assignment_id,
            "roleId": role_id,
            "projectId": project_id,
            "correlationId": correlation_id,
            "type": type_,
            "from": since,
            "to": before,
            "order": order(newest_first),
            "names": with_names or None,
        }
        path = "admin/audit-events" if company is ALL_COMPANIES else "audit-events"
        return self._list(AuditEvent, path, company_id(company), **filters)
