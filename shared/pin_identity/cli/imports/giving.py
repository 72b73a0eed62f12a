"""Making a row's grant, now or at its start, unless an earlier run of the import has made it."""

from datetime import UTC, datetime, tzinfo

from pin_identity.cli import assignments, scheduled
from pin_identity.cli.assignments import Grant, Place
from pin_identity.cli.errors import differs, invalid
from pin_identity.cli.imports import standing
from pin_identity.cli.imports.report import Outcome
from pin_identity.cli.times import is_placeholder
from pin_identity.client.api import Client
from pin_identity.client.errors import DuplicateAssignment, Refused
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.errors import Code
from pin_identity.domain.times import format_instant
from pin_identity.sheets.tables import Row
from pin_identity_consumer.decision import has_ended


def start_before(end: datetime | None, row: Row, zone: tzinfo | None) -> datetime | None:
    """The row's start, if that is still ahead. It must come before the grant's end."""
    start = standing.later_start(row, zone)
    if start and end and end <= start:
        raise invalid(
            f"The grant would start at {format_instant(start)}, and must end later than that, "
            f"not at {format_instant(end)}. A day with no time means 00:00 at its start."
        )
    return start


def give(client: Client, wanted: Grant, *, dry_run: bool) -> Outcome:
    if wanted.starts_at:
        try:
            return _schedule_unless_waiting(client, wanted, wanted.starts_at, dry_run=dry_run)
        except Refused as refused:
            # The start may have come while the row waited to be sent. It is then granted now.
            if refused.code != Code.INVALID or wanted.starts_at > datetime.now(UTC):
                raise
    return _grant_unless_held(client, wanted, dry_run=dry_run)


def _grant_unless_held(client: Client, wanted: Grant, *, dry_run: bool) -> Outcome:
    """If the user already holds that assignment, it must have the same end."""
    try:
        assignments.grant(client, wanted, dry_run=dry_run)
    except DuplicateAssignment as held:
        # Release 0.1 stored the "no end" date 31.12.3999 as a real end.
        has_no_end = held.expires_at is None or is_placeholder(held.expires_at)
        if held.expires_at == wanted.expires_at or (has_no_end and not wanted.expires_at):
            return Outcome.UNCHANGED
        raise Refused(
            held.code,
            f"Assignment {held.assignment_id} already gives this role with "
            f"{_term(held.expires_at)}, and the row has {_term(wanted.expires_at)}. "
            "It was not changed: correct the row, or revoke it and import again.",
        ) from None
    except Refused as refused:
        if refused.code == Code.INVALID and has_ended(wanted.expires_at, datetime.now(UTC)):
            return Outcome.SKIPPED  # The term ended while the row waited to be sent.
        raise
    return Outcome.CREATED


def _schedule_unless_waiting(
    client: Client, wanted: Grant, start: datetime, *, dry_run: bool
) -> Outcome:
    """A term that overlaps a waiting one is most likely that one, with a corrected date.

    Adding it would leave the old dates in effect too, so the row fails.
    """
    overlapping = [
        each
        for each in scheduled.waiting_for(client, wanted.company, wanted.user_id)
        if Place.of(each) == wanted.place and _overlaps(each, start, wanted.expires_at)
    ]
    if any((each.starts_at, each.expires_at) == (start, wanted.expires_at) for each in overlapping):
        return Outcome.UNCHANGED
    if overlapping:
        other = overlapping[0]
        raise differs(
            f"Scheduled grant {other.scheduled_grant_id} already gives this role from "
            f"{format_instant(other.starts_at)} with {_term(other.expires_at)}. It was not "
            "changed: correct the row, or cancel that one and import again."
        )
    scheduled.schedule(client, wanted, start, dry_run=dry_run)
    return Outcome.CREATED


def _overlaps(waiting: ScheduledGrant, start: datetime, end: datetime | None) -> bool:
    return not (has_ended(waiting.expires_at, start) or has_ended(end, waiting.starts_at))


def _term(end: datetime | None) -> str:
    return f"the end {format_instant(end)}" if end else "no end"
