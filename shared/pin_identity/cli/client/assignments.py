"""Granting, revoking, listing and checking, on the routes that suit the caller."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from pin_identity.cli.client.connection import Json
from pin_identity.cli.client.directory import Directory
from pin_identity.cli.output import Failure
from pin_identity.domain.scopes import ScopeType
from pin_identity.domain.times import format_instant


class Grant(NamedTuple):
    # None for platform staff.
    company: str | None
    user_id: str
    role_id: str
    scope_type: ScopeType
    project_group_id: str | None = None
    project_id: str | None = None
    expires_at: datetime | None = None
    comment: str | None = None


def locate(directory: Directory, user: str, company: str | None) -> tuple[str | None, str]:
    """A user's company and id. The company is looked up only where nothing has named it."""
    if company:
        return company, directory.user_id(user, company)
    found = directory.user(user, None)
    return found["companyId"], found["userId"]


def scope_type(company: str | None, group: str | None, project: str | None) -> ScopeType:
    if project:
        return ScopeType.PROJECT
    if group:
        return ScopeType.PROJECT_GROUP
    return ScopeType.ORGANIZATION if company else ScopeType.PLATFORM


def grant(directory: Directory, wanted: Grant, *, dry_run: bool) -> Json:
    body = {
        "userId": wanted.user_id,
        "roleId": wanted.role_id,
        "scopeType": wanted.scope_type,
        "projectGroupId": wanted.project_group_id,
        "projectId": wanted.project_id,
        "expiresAt": wanted.expires_at and format_instant(wanted.expires_at),
        "comment": wanted.comment,
    }
    return directory.connection.write(
        "POST",
        _route(wanted.company),
        body,
        company=directory.header(wanted.company),
        dry_run=dry_run,
    )


def revoke(directory: Directory, assignment_id: str, comment: str | None, *, dry_run: bool) -> Json:
    return directory.connection.write(
        "POST",
        f"{_route(directory.company)}/{assignment_id}/revoke",
        {"comment": comment},
        company=directory.header(directory.company),
        dry_run=dry_run,
    )


def find(
    directory: Directory,
    user: str | None,
    role: str | None,
    group: str | None,
    project: str | None,
    *,
    status: str | None,
    before: datetime | None = None,
) -> Iterator[Json]:
    company, user_id = directory.company, None
    if user:
        company, user_id = locate(directory, user, company)
    return directory.connection.items(
        _route(company),
        company=directory.header(company),
        userId=user_id,
        roleId=role and directory.role_id(role, company),
        projectGroupId=group,
        projectId=project,
        status=status,
        expiresBefore=before and format_instant(before),
    )


def check(
    directory: Directory, permission: str, user: str | None, group: str | None, project: str | None
) -> Json:
    company, user_id = directory.company, None
    if user:
        company, user_id = locate(directory, user, company)
    if company is None:
        raise Failure("A check is about one company. Name it with --company.")
    question = {
        "permission": permission,
        "userId": user_id,
        "organizationId": company,
        "projectGroupId": group,
        "projectId": project,
    }
    answer = directory.connection.ask(
        "permissions/check", {"checks": [question]}, company=directory.header(company)
    )
    return dict(answer["results"][0])


def _route(company: str | None) -> str:
    return "role-assignments" if company else "admin/role-assignments"
