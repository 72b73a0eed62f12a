"""Making and finding grants that start later."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pin_identity.cli import assignments
from pin_identity.cli.assignments import Grant
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.errors import invalid
from pin_identity.cli.options import Filters
from pin_identity.client.api import Client
from pin_identity.client.errors import NoSuchRoute
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.schedules import ScheduleStatus
from pin_identity.domain.tenants import ALL_COMPANIES


def schedule(client: Client, wanted: Grant, start: datetime, *, dry_run: bool) -> ScheduledGrant:
    if wanted.company is None:
        raise invalid("A grant to platform staff cannot be scheduled. Make it when it is to start.")
    return client.schedule_grant(
        company=wanted.company,
        user_id=wanted.user_id,
        **wanted.place._asdict(),
        starts_at=start,
        expires_at=wanted.expires_at,
        comment=wanted.comment,
        dry_run=dry_run,
    )


def find(
    directory: Directory, filters: Filters, *, status: str | None, sponsor: str | None = None
) -> list[ScheduledGrant]:
    target = assignments.locate(directory, filters)
    company = require_company(target.company)
    found = directory.client.list_scheduled_grants(
        **target._asdict(),
        sponsor_user_id=directory.users.locate(sponsor, company)[1] if sponsor else None,
        status=status,
        expires_before=filters.ends_before,
    )
    return [each for each in found if filters.keeps_end(each.expires_at)]


def find_waiting(directory: Directory, filters: Filters) -> list[ScheduledGrant]:
    """For the commands about assignments, which also work where nothing can be scheduled."""
    if assignments.locate(directory, filters).company is ALL_COMPANIES:
        return []
    try:
        return find(directory, filters, status=ScheduleStatus.SCHEDULED)
    except NoSuchRoute:
        return []  # Release 0.1 schedules nothing.


def waiting_for(client: Client, company: UUID | None, user_id: UUID) -> Sequence[ScheduledGrant]:
    if company is None:
        return []
    try:
        return list(
            client.list_scheduled_grants(
                company=company, user_id=user_id, status=ScheduleStatus.SCHEDULED
            )
        )
    except NoSuchRoute:
        return []  # Release 0.1 schedules nothing.
