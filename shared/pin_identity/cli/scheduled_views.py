"""Scheduled grants, for people to read."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from uuid import UUID

from pin_identity.cli import audit_words, views
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_end, show_time, show_with_zone
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.schedules import ScheduleStatus

NOUN = "scheduled grant"


def people_of(grants: Iterable[ScheduledGrant]) -> list[UUID]:
    return [user_id for each in grants for user_id in (each.user_id, each.sponsor_user_id)]


def labels_for(directory: Directory, grants: Iterable[ScheduledGrant]) -> Labels:
    return Labels(directory, people_of(grants))


def describe(labels: Labels, grant: ScheduledGrant, zone: tzinfo | None) -> str:
    what = f"{labels.user(grant.user_id)}, {labels.role(grant)}, {labels.where(grant)}"
    return f"{what}, from {show_with_zone(grant.starts_at, zone)}"


def show_one(action: str, grant: ScheduledGrant, directory: Directory, zone: tzinfo | None) -> None:
    labels, end = labels_for(directory, [grant]), grant.expires_at
    fields = {
        "User": labels.user(grant.user_id),
        "Role": labels.role(grant),
        "Where": labels.where(grant),
        "Starts": show_with_zone(grant.starts_at, zone),
        "Ends": show_with_zone(end, zone) if end else "never",
        "Sponsor": labels.actor(grant.sponsor_user_id),
    }
    views.show_fields(action, fields, directory, grant.scope_organization_id)


def show_all(
    grants: Sequence[ScheduledGrant],
    labels: Labels,
    zone: tzinfo | None,
    *,
    action: str = "",
    ids: bool = False,
) -> None:
    columns: dict[str, Sequence[object]] = {
        "User": [labels.user(each.user_id) for each in grants],
        "Role": [labels.role(each) for each in grants],
        "Where": [labels.where(each) for each in grants],
        "Starts": [show_time(each.starts_at, zone) for each in grants],
        "Ends": [show_end(each.expires_at, zone) for each in grants],
        "Sponsor": [labels.actor(each.sponsor_user_id) for each in grants],
    }
    if any(each.status != ScheduleStatus.SCHEDULED for each in grants):
        columns["Status"] = [_status(each) for each in grants]
    if ids:
        columns["Id"] = [each.scheduled_grant_id for each in grants]
    views.show_table(columns, NOUN, zone, action=action)


def _status(grant: ScheduledGrant) -> str:
    why = grant.failure.detail if grant.failure else audit_words.reason(grant.end_reason)
    return f"{grant.status}: {why}" if why else grant.status
