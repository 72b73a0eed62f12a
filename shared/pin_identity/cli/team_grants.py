"""Making, finding and revoking the grants of teams."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli import assignments, bulk, granting, team_views
from pin_identity.cli.assignments import Place
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.labels import Labels
from pin_identity.cli.options import Filters, Manner
from pin_identity.cli.output import Failure, ambiguous, note, print_json
from pin_identity.client.api import Client
from pin_identity.client.errors import NoSuchRoute, Refused
from pin_identity.client.team_grants import KeptOut, TeamGrant
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.errors import Code


class _Wanted(NamedTuple):
    team_id: UUID
    place: Place


def grant(directory: Directory, request: granting.Request, manner: Manner) -> None:
    """Every combination of the request's teams, roles and scopes."""
    company, labels = directory.one_company(), Labels(directory)
    teams = dict.fromkeys(directory.team_id(team, company) for team in request.holders)
    places = granting.places(directory, request, company)
    wanted = [_Wanted(team_id, place) for team_id in teams for place in places]

    def send(each: _Wanted, /, *, dry_run: bool) -> TeamGrant:
        try:
            return directory.client.grant_to_team(
                company=company,
                team_id=each.team_id,
                **each.place._asdict(),
                expires_at=request.end,
                comment=request.comment,
                dry_run=dry_run,
            )
        except Refused as refused:
            if refused.code != Code.DUPLICATE:
                raise
            advice = "`pin-identity teams extend` moves its end."
            raise Refused(refused.code, f"{refused.detail} {advice}") from None

    def describe(each: _Wanted) -> str:
        place = granting.describe_place(labels, company, each.place)
        return f"Team {labels.team(company, each.team_id)}, {place}"

    sent = bulk.Sent[_Wanted, TeamGrant]()
    action = "Would grant" if manner.dry_run else "Granted"
    if request.names_several:
        checked = bulk.check_all(wanted, send, describe)
        sent = bulk.Sent(checked) if manner.dry_run else bulk.send_all(wanted, send)
        if manner.as_json:
            print_json([each.as_received for each in sent.done])
        else:
            made = "Would make" if manner.dry_run else "Made"
            team_views.show_grants(sent.done, labels, manner.zone, action=made)
    else:
        sent.done.append(send(wanted[0], dry_run=manner.dry_run))
        if manner.as_json:
            print_json(sent.done[0].as_received)
        else:
            team_views.show_grant(action, sent.done[0], directory, manner.zone)
    if not manner.dry_run and any(each.pending_members for each in sent.done):
        note("Members get it within moments. `pin-identity teams grants` shows who was kept out.")
    elif any(each.kept_out_members for each in sent.done):
        note("Some members are kept out. `pin-identity teams grants` shows who, and why.")
    sent.require_all(describe)


def find(
    directory: Directory, team: str | None, filters: Filters, *, status: str | None
) -> list[TeamGrant]:
    company, target = directory.one_company(), assignments.locate(directory, filters)
    found = directory.client.list_team_grants(
        company=company,
        team_id=directory.team(team, company).team_id if team else None,
        role_id=target.role_id,
        project_group_id=target.project_group_id,
        project_id=target.project_id,
        status=status,
    )
    return [each for each in found if filters.keeps_end(each.expires_at)]


def find_active(directory: Directory, filters: Filters) -> list[TeamGrant]:
    """For the commands about assignments, which also work where there are no teams."""
    try:
        return find(directory, None, filters, status=AssignmentStatus.ACTIVE)
    except NoSuchRoute:
        return []  # Release 0.1 has none.


def find_one(directory: Directory, team: str, filters: Filters) -> TeamGrant:
    """The team's only Active grant that the filters match."""
    found = find(directory, team, filters, status=AssignmentStatus.ACTIVE)
    if not found:
        raise Failure(
            f"{team} has no such Active grant that you can see. "
            "`pin-identity teams grants` shows what teams hold."
        )
    if len(found) > 1:
        labels = Labels(directory)
        raise ambiguous(
            f"{team} holds {filters.role} in {len(found)} scopes. "
            "Name one with --project, --group or its id:",
            ((each.team_grant_id, labels.where(each)) for each in found),
        )
    return found[0]


def choose(directory: Directory, which: str, filters: Filters) -> TeamGrant:
    """`which` is a team if the filters name a role, and otherwise the grant's own id."""
    if filters.role:
        return find_one(directory, which, filters)
    return directory.client.get_team_grant(
        company=directory.one_company(), team_grant_id=UUID(which)
    )


def kept_out(client: Client, grants: Sequence[TeamGrant]) -> dict[UUID, list[KeptOut]]:
    """By the id of each grant."""

    def read(grant: TeamGrant) -> list[KeptOut]:
        company = require_company(grant.scope_organization_id)
        return list(client.list_kept_out(company=company, team_grant_id=grant.team_grant_id))

    return {each.team_grant_id: read(each) if each.kept_out_members else [] for each in grants}


def as_json(grant: TeamGrant, members: Sequence[KeptOut]) -> dict[str, object]:
    return grant.as_received | {"keptOut": [each.as_received for each in members]}


def revoke(client: Client, held: TeamGrant, comment: str | None, *, dry_run: bool) -> TeamGrant:
    return client.revoke_team_grant(
        company=require_company(held.scope_organization_id),
        team_grant_id=held.team_grant_id,
        comment=comment,
        dry_run=dry_run,
    )
