"""The work of `extend`: moving the ends of grants, and only later unless told otherwise."""

from collections.abc import Callable, Sequence
from functools import partial

from pin_identity.cli import bulk, confirmation, selection, team_views, views
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.errors import invalid
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_end, show_with_zone
from pin_identity.cli.options import Manner
from pin_identity.cli.output import Failure, note, print_json, say
from pin_identity.cli.time_options import NewTerm
from pin_identity.client.replies import Assignment
from pin_identity.client.team_grants import TeamGrant
from pin_identity.sheets.text import quoted

Held = Assignment | TeamGrant


def extend_one(directory: Directory, held: Held, term: NewTerm, manner: Manner) -> None:
    old, zone = held.expires_at, manner.zone
    if isinstance(held, Assignment) and (team := Labels(directory).team_of(held)):
        raise Failure(
            f"The team {quoted(team)} gives it, and sets its end. `pin-identity teams extend` "
            "moves that for all members. For this one alone, `grant` the role directly."
        )
    if term.added and not old:
        raise Failure("It has no end, so there is nothing to add to.")
    if term.shortens(old) and not term.may_shorten:
        now = f"ends {show_with_zone(old, zone)}" if old else "has no end"
        raise Failure(f"It {now}, so this would shorten it. If you mean that, add --shorten.")
    changed = _send(directory, term, held, dry_run=manner.dry_run)
    if manner.as_json:
        print_json(changed.as_received)
        return
    verb = "shorten" if term.shortens(old) else "extend"
    action = f"Would {verb}" if manner.dry_run else f"{verb.capitalize()}ed"
    action = "Unchanged" if changed.expires_at == old else action
    if isinstance(changed, Assignment):
        views.show_assignment(action, changed, directory, zone)
    else:
        team_views.show_grant(action, changed, directory, zone)


def extend_all(directory: Directory, found: Sequence[Held], term: NewTerm, manner: Manner) -> None:
    listing, send = (
        selection.Listing(directory, found, manner.zone),
        partial(_send, directory, term),
    )
    chosen = []
    for held in found:
        if reason := _reason_to_leave(held, term):
            note(f"Left as it is, since {reason}: {listing.describe(held)}")
        else:
            chosen.append(held)
    sent = bulk.Sent[Held, Held](bulk.check_all(chosen, send, listing.describe))
    with confirmation.preview(manner.as_json):
        _show_new_ends(chosen, listing.labels, term, manner)
        if chosen and not manner.dry_run:
            confirmation.confirm(f"Change {selection.count(chosen)}?", yes=manner.yes)
            sent = bulk.send_all(chosen, send)
            say(f"Changed {selection.count(sent.done)}.")
    if manner.as_json:
        print_json([each.as_received for each in sent.done])
    sent.require_all(listing.describe)


def _show_new_ends(chosen: Sequence[Held], labels: Labels, term: NewTerm, manner: Manner) -> None:
    zone, action = manner.zone, "Would change" if manner.dry_run else "To change:"

    def new_ends(some: Sequence[Held]) -> dict[str, Sequence[object]]:
        return {"New end": [show_end(term.end_after(each.expires_at), zone) for each in some]}

    direct = [each for each in chosen if isinstance(each, Assignment)]
    if direct or not chosen:
        views.show_assignments(direct, labels, zone, action=action, more=new_ends(direct))
    if of_teams := [each for each in chosen if isinstance(each, TeamGrant)]:
        team_views.show_grants(of_teams, labels, zone, action=action, more=new_ends(of_teams))


def _reason_to_leave(held: Held, term: NewTerm) -> str | None:
    old = held.expires_at
    if isinstance(held, Assignment) and held.team_grant_id:
        return "a team's grant sets its end, which `teams extend` moves"
    if term.shortens(old) and term.may_shorten:
        return None
    if not old:
        return "it has no end"
    if term.shortens(old) or term.end_after(old) == old:
        return "it already lasts that long"
    if isinstance(held, Assignment) and not held.in_force:
        return "it has ended or its user is blocked"
    return None


def _send(directory: Directory, term: NewTerm, shown: Held, *, dry_run: bool) -> Held:
    client, company = directory.client, require_company(shown.scope_organization_id)
    read: Callable[..., Held]
    change: Callable[..., Held]
    if isinstance(shown, Assignment):
        read, change = client.get_assignment, client.change_term
        which = {"company": company, "assignment_id": shown.assignment_id}
    else:
        read, change = client.get_team_grant, client.change_team_term
        which = {"company": company, "team_grant_id": shown.team_grant_id}
    # Someone may have made it permanent while the question waited for an answer.
    if not dry_run and read(**which).expires_at != shown.expires_at:
        raise invalid("Someone else has just moved its end, so it was left as it is.")
    end = term.end_after(shown.expires_at)
    return change(**which, expires_at=end, comment=term.comment, dry_run=dry_run)
