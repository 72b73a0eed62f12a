"""Finding eligibilities by the names that a person types, and showing them."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple
from uuid import UUID

from rich.text import Text

from pin_identity.cli import assignments
from pin_identity.cli.access_requests import role_and_place
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_end, show_with_zone, zone_note
from pin_identity.cli.options import Filters
from pin_identity.cli.output import (
    Failure,
    ambiguous,
    console,
    counted,
    print_fields,
    print_json,
    print_table,
    say,
)
from pin_identity.cli.times import show_span
from pin_identity.cli.views import by_name
from pin_identity.client.requests import Eligibility
from pin_identity.domain.eligibilities import Approval, EligibilityStatus


class Wanted(NamedTuple):
    """Which eligibilities a command is about, as its options name them."""

    filters: Filters
    team: str | None = None
    everyone: bool = False
    sponsor: str | None = None


def find(directory: Directory, wanted: Wanted, *, status: str | None) -> list[Eligibility]:
    company, sponsor = directory.one_company(), wanted.sponsor
    target = assignments.locate(directory, wanted.filters)
    found = directory.client.list_eligibilities(
        company=company,
        user_id=target.user_id,
        role_id=target.role_id,
        project_group_id=target.project_group_id,
        project_id=target.project_id,
        team_id=directory.team_id(wanted.team, company) if wanted.team else None,
        sponsor_user_id=directory.users.locate(sponsor, company)[1] if sponsor else None,
        status=status,
    )
    return [each for each in found if not (wanted.everyone and (each.user_id or each.team_id))]


def find_active(directory: Directory, wanted: Wanted) -> UUID:
    """The id of the only Active eligibility that matches."""
    found = find(directory, wanted, status=EligibilityStatus.ACTIVE)
    if not found:
        raise Failure(
            "There is no such Active eligibility that you can see. "
            "`pin-identity eligibilities list` shows those that are."
        )
    if len(found) > 1:
        labels = _labels(directory, found)
        choices = (
            [each.eligibility_id, *_terms(directory, labels, each).values()] for each in found
        )
        raise ambiguous(
            f"{len(found)} eligibilities match. Name one with --project, --group or its id:",
            choices,
        )
    return found[0].eligibility_id


def report(
    directory: Directory,
    action: str,
    eligibility: Eligibility,
    zone: tzinfo | None,
    *,
    as_json: bool,
) -> None:
    if as_json:
        print_json(eligibility.as_received)
        return
    labels, end = _labels(directory, [eligibility]), eligibility.expires_at
    console.print(Text(action, "bold green"))
    print_fields(
        _terms(directory, labels, eligibility)
        | {
            "Ends": show_with_zone(end, zone) if end else "never",
            "Sponsor": labels.actor(eligibility.sponsor_user_id),
        }
    )


def show_all(
    directory: Directory,
    eligibilities: Sequence[Eligibility],
    zone: tzinfo | None,
    *,
    action: str = "",
    ids: bool = False,
) -> None:
    labels = _labels(directory, eligibilities)
    rows = [
        {
            **_terms(directory, labels, each),
            "Ends": show_end(each.expires_at, zone),
            **({"Sponsor": labels.actor(each.sponsor_user_id)} if directory.may_read else {}),
            "Status": "Sponsor lapsed" if each.sponsor_lapsed else each.status,
            **({"Id": each.eligibility_id} if ids else {}),
        }
        for each in eligibilities
    ]
    summary = f"{action} {counted(len(rows), 'eligibility', 'eligibilities')}.".strip()
    if rows:
        print_table(list(rows[0]), by_name(list(row.values()) for row in rows))
        summary += f" {zone_note(zone)}"
    say(summary)
    if not action and any(each.sponsor_lapsed for each in eligibilities):
        say("One whose sponsor has lapsed can fail until a manager runs `eligibilities adopt`.")


def _labels(directory: Directory, eligibilities: Sequence[Eligibility]) -> Labels:
    people = (
        user_id
        for each in eligibilities
        for user_id in (each.user_id, each.sponsor_user_id, *each.approver_user_ids)
    )
    return Labels(directory, filter(None, people))


def _terms(directory: Directory, labels: Labels, eligibility: Eligibility) -> dict[str, str]:
    """Someone who may not read the company's users is shown no ids in place of their names."""
    if eligibility.user_id:
        who = labels.user(eligibility.user_id) if directory.may_read else "you"
    else:
        who = f"team {eligibility.team_name}" if eligibility.team_id else "everyone"
    named = [labels.user(each) for each in eligibility.approver_user_ids]
    if named and not directory.may_read:
        named = [counted(len(named), "named approver")]
    needed = eligibility.approval != Approval.NONE
    return {
        "For": who,
        **role_and_place(labels, eligibility),
        "At most": show_span(eligibility.max_term),
        "Approval": ", ".join([*named, "managers"]) if needed else "none",
    }
