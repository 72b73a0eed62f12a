"""The columns and rows of `export`: assignments with people's names, for an access review."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.client.replies import Assignment, User

# What a reviewer reads comes first, and then the ids. New columns go at the end, since programs
# may read the file by position.
COLUMNS = (
    "fullName",
    "email",
    "role",
    "scopeType",
    "status",
    "inForce",
    "expiresAt",
    "grantedAt",
    "grantedBy",
    "revokedAt",
    "revokedBy",
    "companyId",
    "projectGroupId",
    "projectId",
    "userId",
    "grantedByUserId",
    "revokedByUserId",
    "assignmentId",
    "projectName",
    "projectGroupName",
    "throughTeam",
    "teamGrantId",
    "requestId",
)


def rows(directory: Directory, assignments: Sequence[Assignment]) -> list[dict[str, object]]:
    people = {user_id for each in assignments for user_id in _people_of(each) if user_id}
    users = directory.users.by_id(people)
    labels = Labels(directory)
    return [
        _cells(directory, each, users) | {"throughTeam": labels.team_of(each)}
        for each in assignments
    ]


def _people_of(assignment: Assignment) -> tuple[UUID, UUID | None, UUID | None]:
    return assignment.user_id, assignment.granted_by_user_id, assignment.revoked_by_user_id


def _cells(
    directory: Directory, assignment: Assignment, users: Mapping[UUID, User]
) -> dict[str, object]:
    holder, grantor, revoker = (
        users.get(user_id) if user_id else None for user_id in _people_of(assignment)
    )
    company = assignment.scope_organization_id
    return {
        "fullName": holder and holder.full_name,
        "email": holder and holder.email,
        "role": assignment.role_code,
        "scopeType": assignment.scope_type,
        "status": assignment.status,
        "inForce": "true" if assignment.in_force else "false",
        "expiresAt": assignment.expires_at,
        "grantedAt": assignment.granted_at,
        "grantedBy": grantor and grantor.full_name,
        "revokedAt": assignment.revoked_at,
        "revokedBy": revoker and revoker.full_name,
        "companyId": company,
        "projectGroupId": assignment.scope_project_group_id,
        "projectId": assignment.scope_project_id,
        "userId": assignment.user_id,
        "grantedByUserId": assignment.granted_by_user_id,
        "revokedByUserId": assignment.revoked_by_user_id,
        "assignmentId": assignment.assignment_id,
        "projectName": _scope_name(directory, company, assignment.scope_project_id),
        "projectGroupName": _scope_name(directory, company, assignment.scope_project_group_id),
        "teamGrantId": assignment.team_grant_id,
        "requestId": assignment.request_id,
    }


def _scope_name(directory: Directory, company: UUID | None, scope_id: UUID | None) -> str | None:
    scope = directory.catalog(company).by_id.get(scope_id) if company and scope_id else None
    return scope.name if scope else None
