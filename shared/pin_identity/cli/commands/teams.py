"""The group of commands `teams`: the teams themselves, and who is in them."""

from functools import partial
from typing import Annotated

import typer

from pin_identity.cli import confirmation, options
from pin_identity.cli.commands import team_grants
from pin_identity.cli.options import Manner, option
from pin_identity.cli.output import JsonOption, print_json, say

app = typer.Typer(help="Manage teams, their members and their grants. `grant --team` makes one.")

Which = Annotated[str, options.argument("TEAM", options.TEAM_HELP)]
People = Annotated[list[str], options.argument("USER...", options.USER_HELP)]


@app.command("list")
def list_(
    user: Annotated[
        str | None, option("--user", "USER", "Only the teams that they are in.")
    ] = None,
    archived: Annotated[bool, typer.Option("--archived", help="Include archived ones.")] = False,
    ids: Annotated[bool, typer.Option("--ids", help="Show each team's id.")] = False,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List the company's teams."""
    from pin_identity.cli import people, session, team_views

    with session.signed_in(company) as directory:
        member = directory.users.get(user, directory.company) if user else None
        known = directory.client.list_teams(
            company=people.company_of(member) if member else directory.one_company(),
            user_id=member.user_id if member else None,
        )
        teams = [team for team in known if archived or team.is_active]
    if as_json:
        print_json([team.as_received for team in teams])
    else:
        team_views.show_teams(teams, ids=ids)


@app.command()
def show(
    which: Which,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show a team, with its members and what it gives them."""
    from pin_identity.cli import session, team_views, teams

    with session.signed_in(company) as directory:
        whole = teams.read_whole(directory, which)
        if as_json:
            print_json(whole.as_json())
        else:
            team_views.show_whole(directory, *whole, zone)


@app.command()
def members(
    which: Which,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List a team's members."""
    from pin_identity.cli import session, team_views

    with session.signed_in(company) as directory:
        team = directory.team(which, directory.one_company())
        found = list(directory.client.list_members(company=team.company_id, team_id=team.team_id))
    if as_json:
        print_json([member.as_received for member in found])
    else:
        team_views.show_members(found, zone)


@app.command()
def create(
    name: Annotated[str, options.argument("NAME", "What people call it.")],
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Create a team, with no members."""
    from pin_identity.cli import session

    with session.signed_in(company) as directory:
        home = directory.one_company()
        team = directory.client.create_team(company=home, name=name, dry_run=dry_run)
    if as_json:
        print_json(team.as_received)
    else:
        say(f"{'Would create' if dry_run else 'Created'} the team {team.name}.")


@app.command()
def rename(
    which: Which,
    name: Annotated[str, options.argument("NEW_NAME", "Its new name.")],
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Rename a team."""
    from pin_identity.cli import session

    with session.signed_in(company) as directory:
        team = directory.team(which, directory.one_company())
        renamed = directory.client.rename_team(
            company=team.company_id, team_id=team.team_id, name=name, dry_run=dry_run
        )
    if as_json:
        print_json(renamed.as_received)
    else:
        say(f"{'Would rename' if dry_run else 'Renamed'} the team {team.name} to {renamed.name}.")


@app.command()
def archive(
    which: Which,
    zone: options.Zone = None,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    wait: options.Wait = False,
    timeout: options.Timeout = None,
    as_json: JsonOption = False,
) -> None:
    """Disband a team, and revoke all that it gives. It cannot be undone."""
    seconds = options.seconds_to_wait(wait, timeout, dry_run=dry_run)
    from pin_identity.cli import dependents, revoking, session, team_views, teams

    with session.signed_in(company) as directory:
        whole = teams.read_whole(directory, which)
        team = whole.team
        send = partial(
            directory.client.archive_team,
            company=team.company_id,
            team_id=team.team_id,
            comment=comment,
        )
        archived = send(dry_run=True)
        with confirmation.preview(as_json):
            team_views.show_whole(directory, *whole, zone)
            dependents.show_of_team(directory, team.company_id, team.team_id, zone)
            if not dry_run:
                confirmation.confirm(f"Archive {team.name}? It cannot be undone.", yes=yes)
                archived = send()
            say(f"{'Would archive' if dry_run else 'Archived'} the team {team.name}.")
        revoking.report(directory, archived, Manner(zone, dry_run, as_json), seconds)


@app.command()
def add(
    which: Which,
    users: People,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Add people to a team. They get all that it gives, so you must be able to grant that."""
    from pin_identity.cli import session, teams

    with session.signed_in(company) as directory:
        teams.add(directory, which, users, comment, Manner(None, dry_run, as_json))


@app.command()
def remove(
    which: Which,
    users: People,
    comment: options.Comment = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    wait: options.Wait = False,
    timeout: options.Timeout = None,
    as_json: JsonOption = False,
) -> None:
    """Take people out of a team. They lose what it gave them, and keep the rest."""
    seconds = options.seconds_to_wait(wait, timeout, dry_run=dry_run)
    from pin_identity.cli import session, teams

    with session.signed_in(company) as directory:
        teams.remove(directory, which, users, comment, Manner(None, dry_run, as_json), seconds)


app.add_typer(team_grants.app)
