"""The work of `check`: completing the question, and saying why the answer is what it is."""

from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple
from uuid import UUID

from rich.text import Text

from pin_identity.cli import access_report, assignments, scheduled
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_with_zone, zone_note
from pin_identity.cli.options import Filters
from pin_identity.cli.output import console, note, say
from pin_identity.client.errors import ClientError, NoSuchRoute, Refused
from pin_identity.client.replies import Access, Assignment, Decision, RoleInScope, Scope
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.roles import RoleStatus
from pin_identity_consumer.decision import has_ended


class Question(NamedTuple):
    """The arguments of `Client.check`."""

    company: UUID
    permission: str
    # None for the caller.
    user_id: UUID | None
    project_group_id: UUID | None
    project_id: UUID | None


def locate(directory: Directory, permission: str, filters: Filters) -> Question:
    """The check takes the path as it is given, so a project's group is filled in here."""
    target = assignments.locate(directory, filters)
    company, project = require_company(target.company), target.project_id
    question = Question(company, permission, target.user_id, target.project_group_id, project)
    scope = _project(directory, question)
    if project and not scope and not question.project_group_id:
        # A report on a project makes the service ask chessboard, and remember the answer.
        with suppress(NoSuchRoute, Refused):
            directory.client.access(
                company=company, user_id=_user_id(directory, question), project_id=project
            )
            scope = _project(directory, question)
    if not scope:
        return question
    if scope.deleted:
        note("The project has been deleted.")
    if question.project_group_id not in (None, scope.project_group_id):
        note("The project is not in that group. Leave --group out to ask about its own.")
    return question._replace(project_group_id=question.project_group_id or scope.project_group_id)


def explain(
    directory: Directory, question: Question, decision: Decision, zone: tzinfo | None
) -> None:
    if decision.allowed:
        end = f"until {show_with_zone(decision.until, zone)}" if decision.until else "with no end"
        console.print(Text.assemble(("Allowed", "bold green"), f", {end}"))
    else:
        console.print(Text("Denied", "bold red"))
    try:
        if decision.allowed:
            held = [r for r in _held(directory, question) if r.assignment_id in decision.via]
            _show_held(directory, question, held, zone)
        else:
            _explain_denial(directory, question, zone)
    except ClientError as error:
        # The answer stands, and so does its exit status.
        note(f"The reason cannot be shown: {error}")


def note_unknown_group(directory: Directory, question: Question) -> None:
    if question.project_id and not question.project_group_id and not _project(directory, question):
        note("The project's group is not known. If it has one, add --group: roles there count too.")


def _explain_denial(directory: Directory, question: Question, zone: tzinfo | None) -> None:
    company, permission = question.company, question.permission
    # A caller who is not Active could not have asked.
    if question.user_id not in (None, directory.caller_id):
        user = directory.users.get(str(question.user_id), company)
        if user.status in (UserStatus.BLOCKED, UserStatus.ARCHIVED):
            say(f"{user.full_name} is {user.status}, and so has no access at all.")
            return
    if ended := _last_ended(directory, question):
        say(_explain_end(directory, ended, zone))
    if coming := _next_to_start(directory, question):
        labels = Labels(directory)
        say(
            f"{labels.role(coming)} ({labels.where(coming)}) is scheduled to give it from "
            f"{show_with_zone(coming.starts_at, zone)}."
        )
    if not (roles := access_report.roles_with(directory, company, permission)):
        say(access_report.explain_unknown(directory, company, permission))
    elif elsewhere := _held(directory, question):
        is_placed = question.project_id or question.project_group_id
        where = "elsewhere" if is_placed else "in these places, and not in the whole company"
        say(f"{permission} is held only {where}:")
        _show_held(directory, question, elsewhere, zone)
    elif not (ended or coming):
        names = ", ".join(sorted(role.name for role in roles))
        say(f"No role that is held has {permission}. These roles have it: {names}.")


def _last_ended(directory: Directory, question: Question) -> Assignment | None:
    """The assignment that would allow it if it were still in force, if the caller may see one."""
    if not directory.may_read:
        return None
    theirs = directory.client.list_assignments(
        company=question.company, user_id=_user_id(directory, question)
    )
    ended = (each for each in theirs if not each.in_force and _fits(directory, question, each))
    return max(ended, key=lambda a: a.revoked_at or a.expires_at or a.granted_at, default=None)


def _next_to_start(directory: Directory, question: Question) -> ScheduledGrant | None:
    user_id = _user_id(directory, question)
    waiting = scheduled.waiting_for(directory.client, question.company, user_id)
    fitting = (each for each in waiting if _fits(directory, question, each))
    return min(fitting, key=lambda each: each.starts_at, default=None)


def _fits(directory: Directory, question: Question, given: RoleInScope) -> bool:
    """Whether that role in that scope would allow it."""
    role = directory.find_role(given.role_code, question.company)
    return (
        role is not None
        and question.permission in role.permissions
        and given.scope_project_group_id in (None, question.project_group_id)
        and given.scope_project_id in (None, question.project_id)
    )


def _explain_end(directory: Directory, ended: Assignment, zone: tzinfo | None) -> str:
    revoker = ended.revoked_by_user_id
    labels = Labels(directory, [revoker] if revoker else [])
    through = f", through {origin}" if (origin := labels.origin(ended)) else ""
    held = f"{labels.role(ended)} ({labels.where(ended)}{through})"
    role = directory.find_role(ended.role_code, require_company(ended.scope_organization_id))
    if role and role.status == RoleStatus.ARCHIVED:
        return f"{held} gave it, and that role has been archived."
    if ended.status == AssignmentStatus.REVOKED and ended.revoked_at:
        by = f" by {labels.actor(revoker)}" if revoker else ""
        return f"{held} gave it, and was revoked on {show_with_zone(ended.revoked_at, zone)}{by}."
    if ended.team_grant_id and not has_ended(ended.expires_at, datetime.now(UTC)):
        return f"{held} gave it, and the team's grant has ended."
    when = f" on {show_with_zone(ended.expires_at, zone)}" if ended.expires_at else ""
    return f"{held} gave it, and ended{when}."


def _held(directory: Directory, question: Question) -> list[Access]:
    """The user's assignments that give the permission, in any scope."""
    user_id, permission = _user_id(directory, question), question.permission
    return directory.client.access(
        company=question.company, user_id=user_id, permission=permission
    ).rows


def _show_held(
    directory: Directory, question: Question, rows: list[Access], zone: tzinfo | None
) -> None:
    if rows:
        access_report.print_rows(directory, question.company, rows, zone, with_user=False)
        say(zone_note(zone))


def _project(directory: Directory, question: Question) -> Scope | None:
    ids = [question.project_id] if question.project_id else []
    try:
        return next(directory.client.get_scopes(company=question.company, scope_ids=ids), None)
    except NoSuchRoute:
        return None  # Release 0.1 has no catalog.


def _user_id(directory: Directory, question: Question) -> UUID:
    return question.user_id or directory.caller_id
