"""The work of `scheduled cancel` and `scheduled adopt`, for one grant or for many."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli import assignments, bulk, confirmation, scheduled, scheduled_views
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.options import Filters, Manner
from pin_identity.cli.output import Failure, ambiguous, counted, print_json, say
from pin_identity.cli.scheduled_views import NOUN
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.domain.schedules import ScheduleStatus


class Change(NamedTuple):
    verb: str
    past: str
    call: Callable[..., ScheduledGrant]

    def send(self, grant: ScheduledGrant, /, *, dry_run: bool) -> ScheduledGrant:
        company = require_company(grant.scope_organization_id)
        return self.call(
            company=company, scheduled_grant_id=grant.scheduled_grant_id, dry_run=dry_run
        )


def cancelling(directory: Directory, comment: str | None) -> Change:
    call = partial(directory.client.cancel_scheduled_grant, comment=comment)
    return Change("cancel", "Cancelled", call)


def adopting(directory: Directory, comment: str | None) -> Change:
    call = partial(directory.client.adopt_scheduled_grant, comment=comment)
    return Change("adopt", "Adopted", call)


def make(
    directory: Directory,
    change: Change,
    which: UUID | Filters,
    sponsor: str | None,
    everything: bool,
    manner: Manner,
) -> None:
    if isinstance(which, UUID):
        company = directory.one_company()
        found = [directory.client.get_scheduled_grant(company=company, scheduled_grant_id=which)]
    else:
        found = scheduled.find(directory, which, status=ScheduleStatus.SCHEDULED, sponsor=sponsor)
    if everything:
        if isinstance(which, Filters):
            assignments.note_left_out(directory, which)
        _make_all(directory, change, found, manner)
        return
    changed = change.send(_only_one(directory, found, manner), dry_run=manner.dry_run)
    if manner.as_json:
        print_json(changed.as_received)
    else:
        action = f"Would {change.verb}" if manner.dry_run else change.past
        scheduled_views.show_one(action, changed, directory, manner.zone)


def _only_one(directory: Directory, found: list[ScheduledGrant], manner: Manner) -> ScheduledGrant:
    if not found:
        raise Failure(
            "No such grant is waiting for its start, of those that you can see. "
            "`pin-identity scheduled list --status all` shows what became of others."
        )
    if len(found) > 1:
        labels = scheduled_views.labels_for(directory, found)
        advice = "Name one with --project, --group or its id, or add --all:"
        raise ambiguous(
            f"{counted(len(found), NOUN)} match. {advice}",
            (
                (g.scheduled_grant_id, scheduled_views.describe(labels, g, manner.zone))
                for g in found
            ),
        )
    return found[0]


def _make_all(
    directory: Directory, change: Change, found: list[ScheduledGrant], manner: Manner
) -> None:
    labels = scheduled_views.labels_for(directory, found)
    describe = partial(scheduled_views.describe, labels, zone=manner.zone)
    sent = bulk.Sent[ScheduledGrant, ScheduledGrant](bulk.check_all(found, change.send, describe))
    with confirmation.preview(manner.as_json):
        action = f"Would {change.verb}" if manner.dry_run else f"To {change.verb}:"
        scheduled_views.show_all(found, labels, manner.zone, action=action)
        if found and not manner.dry_run:
            question = f"{change.verb.capitalize()} {counted(len(found), NOUN)}?"
            confirmation.confirm(question, yes=manner.yes)
            sent = bulk.send_all(found, change.send)
            say(f"{change.past} {counted(len(sent.done), NOUN)}.")
    if manner.as_json:
        print_json([each.as_received for each in sent.done])
    sent.require_all(describe)
