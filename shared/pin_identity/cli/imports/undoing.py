"""Finding what an import gave: assignments, grants that have yet to start, and memberships."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from pin_identity.cli.directory import Directory
from pin_identity.cli.imports.import_ids import trace_id
from pin_identity.cli.output import Failure, note
from pin_identity.cli.selection import Given
from pin_identity.cli.team_index import Membership
from pin_identity.client.replies import Assignment, AuditEvent
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.audit import EventType
from pin_identity.domain.schedules import ScheduleStatus
from pin_identity.domain.tenants import ALL_COMPANIES

NOT_UNDONE = (
    "Only grants and new memberships are undone: users, teams, roles, projects and companies that "
    "were added or changed, removals from teams, blocks and leaving dates stay as they are."
)


def find(directory: Directory, import_ids: Sequence[str]) -> list[Given]:
    """What those imports gave, and which has not ended since."""
    given: list[Given | None] = []
    for import_id in import_ids:
        trace = trace_id(import_id)
        # In this order, so that a grant that starts meanwhile is in one list or the other.
        found = [
            *_waiting(directory, trace),
            *_granted(directory, trace),
            *_joined(directory, trace),
        ]
        if not found:
            raise Failure(
                f"Import {import_id} granted nothing that you can see, so nothing was changed. "
                f"Check the id. {NOT_UNDONE}"
            )
        given += found
    if ended := given.count(None):
        note(f"{ended:,} of the {len(given):,} that it granted had already ended.")
    return [each for each in given if each]


def _waiting(directory: Directory, trace: str) -> Iterator[ScheduledGrant | None]:
    """None stands for one that has ended, here and below."""
    if directory.company is ALL_COMPANIES:
        events = _events(directory, trace, EventType.GRANT_SCHEDULED)
        companies = {event.company_id for event in events if event.company_id}
    else:
        companies = {directory.company}
    for company in companies:
        for each in directory.client.list_scheduled_grants(company=company, correlation_id=trace):
            if each.status == ScheduleStatus.SCHEDULED:
                yield each
            elif each.status != ScheduleStatus.STARTED:
                yield None
            elif not _made_its_assignment(directory, company, each):
                note(
                    f"Assignment {each.assignment_id} was there before its scheduled grant "
                    "started, and stays. Its end may have moved."
                )
                yield None


def _made_its_assignment(directory: Directory, company: UUID, started: ScheduledGrant) -> bool:
    """If so, that assignment has the import's trace id, and is found with the others."""
    assert started.assignment_id, "A grant that has started names its assignment."
    held = directory.client.get_assignment(company=company, assignment_id=started.assignment_id)
    return held.granted_at >= started.starts_at


def _granted(directory: Directory, trace: str) -> Iterator[Assignment | None]:
    """Those that came from joining a team are left out, since they go with the membership."""
    for each in directory.client.list_assignments(company=directory.company, correlation_id=trace):
        if not each.team_grant_id:
            yield each if each.status == AssignmentStatus.ACTIVE else None


def _joined(directory: Directory, trace: str) -> Iterator[Membership | None]:
    """Someone who has left since, and was added again, is no longer the import's member."""
    if not directory.reads_whole_company():
        return  # They cannot read the audit log, and cannot have imported teams either.

    joins: dict[tuple[UUID, str], dict[UUID, datetime]] = {}
    for event in _events(directory, trace, EventType.MEMBER_ADDED):
        if event.company_id and event.user_id and event.after:
            key = event.company_id, event.after["teamId"]
            joins.setdefault(key, {})[event.user_id] = event.occurred_at
    for (company, team_id), joined in joins.items():
        team = directory.team(team_id, company)
        found = directory.client.get_members(company=company, team_id=team.team_id, user_ids=joined)
        staying = [
            each for each in found if each.added_at and each.added_at <= joined[each.user_id]
        ]
        yield from (Membership(team, each) for each in staying)
        yield from [None] * (len(joined) - len(staying))


def _events(directory: Directory, trace: str, type_: EventType) -> Iterator[AuditEvent]:
    return directory.client.list_audit_events(
        company=directory.company, correlation_id=trace, type_=type_
    )
