"""The access report: all that gives access, inherited assignments included."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli import assignments
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.labels import STAFF, Labels, describe_origin, user_labels
from pin_identity.cli.moments import show_end, show_time, zone_note
from pin_identity.cli.names import NameIndex
from pin_identity.cli.options import Filters
from pin_identity.cli.output import counted, note, print_table, say
from pin_identity.cli.views import by_name
from pin_identity.client.replies import Access, Role
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.roles import RoleStatus

# The columns of its CSV file. They have the API's names, but `throughTeam` is as in an export.
COLUMNS = (
    "fullName",
    "email",
    "roleName",
    "scopeType",
    "scopeName",
    "expiresAt",
    "grantedAt",
    "grantedByName",
    "comment",
    "permissions",
    "roleCode",
    "userId",
    "roleId",
    "scopeId",
    "grantedByUserId",
    "assignmentId",
    "throughTeam",
    "teamGrantId",
    "requestId",
)


class Report(NamedTuple):
    company: UUID
    rows: list[Access]
    unplaced: int = 0


def read(
    directory: Directory,
    filters: Filters,
    permission: str | None = None,
    *,
    permanent: bool = False,
    self_granted: bool = False,
    at: datetime | None = None,
) -> Report:
    target = assignments.locate(directory, filters)
    company = require_company(target.company)
    # The service answers "nothing" for an id that is nobody's, and for a user who is Blocked.
    if filters.user and target.user_id != directory.caller_id:
        user = directory.users.get(str(target.user_id), company)
        if not at and user.status in (UserStatus.BLOCKED, UserStatus.ARCHIVED):
            note(f"{user.full_name} is {user.status}. --at shows what they had before.")
    rows, unplaced = directory.client.access(
        **target._asdict(),
        permission=permission,
        permanent=permanent or None,
        self_granted=self_granted or None,
        expires_before=filters.ends_before,
        at=at,
    )
    is_about_one_thing = filters.group or filters.project or target.user_id == directory.caller_id
    if not is_about_one_thing:
        assignments.note_unreadable(directory)
    return Report(company, [row for row in rows if filters.keeps_end(row.expires_at)], unplaced)


def show(
    directory: Directory, report: Report, zone: tzinfo | None, at: datetime | None = None
) -> None:
    rows, when = report.rows, f" on {show_time(at, zone)}" if at else ""
    if not rows:
        say(f"No such access{when}. {zone_note(zone)}" if at else "No such access.")
        return
    print_rows(directory, report.company, rows, zone, with_user=True)
    people = counted(len({row.user_id for row in rows}), "person", "people")
    say(f"{people}, through {counted(len(rows), 'assignment')}{when}. {zone_note(zone)}")


def cells(row: Access) -> dict[str, object]:
    return row.as_received | {"throughTeam": row.team_name}


def print_rows(
    directory: Directory,
    company: UUID,
    rows: Sequence[Access],
    zone: tzinfo | None,
    *,
    with_user: bool,
) -> None:
    """A table of one user's rows has room for when and why each was granted."""
    labels, users = Labels(directory), user_labels(rows)
    columns: dict[str, list[object]] = (
        {"User": [users[r.user_id] for r in rows]} if with_user else {}
    )
    columns |= {
        "Role": [row.role_name for row in rows],
        "Where": [labels.scope(company, r.scope_type, r.scope_id, r.scope_name) for r in rows],
        "Ends": [show_end(row.expires_at, zone) for row in rows],
        "Granted by": [_grantor(row) for row in rows],
    }
    if any(origins := [describe_origin(row.team_name, row.request_id) for row in rows]):
        columns["Through"] = list(origins)
    if not with_user:
        columns["Granted"] = [show_time(row.granted_at, zone) for row in rows]
    if len(users) == 1 and any(row.comment for row in rows):
        columns["Comment"] = [row.comment or "" for row in rows]
    print_table(list(columns), by_name(zip(*columns.values(), strict=True)))


def note_gaps(directory: Directory, report: Report, permission: str | None) -> None:
    """Say what an answer may lack, or why it may be empty."""
    if report.unplaced:
        note(
            f"This may be incomplete: it leaves out {counted(report.unplaced, 'assignment')} in "
            "projects whose group is not known. `pin-identity import scopes` places them all; "
            "where chessboard is set, a platform administrator runs it. There, `access --project "
            "ID` also places one."
        )
    if permission and not report.rows and not roles_with(directory, report.company, permission):
        note(explain_unknown(directory, report.company, permission))


def roles_with(directory: Directory, company: UUID, permission: str) -> list[Role]:
    roles = directory.roles(company).values()
    return [r for r in roles if permission in r.permissions and r.status == RoleStatus.ACTIVE]


def explain_unknown(directory: Directory, company: UUID, permission: str) -> str:
    known = {each for role in directory.roles(company).values() for each in role.permissions}
    advice = NameIndex((each, each) for each in sorted(known - {permission})).suggest(permission)
    return f"No active role has the permission {permission}.{advice}"


def _grantor(row: Access) -> str:
    return row.granted_by_name or (STAFF if row.granted_by_user_id else "an operator")
