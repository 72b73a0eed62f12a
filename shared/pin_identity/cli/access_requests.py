"""Finding access requests by the names that a person types, and showing them."""

from collections.abc import Sequence
from datetime import tzinfo
from uuid import UUID

from rich.text import Text

from pin_identity.cli import assignments
from pin_identity.cli.directory import Directory
from pin_identity.cli.labels import Labels
from pin_identity.cli.moments import show_time, show_with_zone, zone_note
from pin_identity.cli.names import fold_name
from pin_identity.cli.options import Filters
from pin_identity.cli.output import (
    Failure,
    ambiguous,
    console,
    counted,
    plain,
    print_fields,
    print_json,
    print_table,
    say,
)
from pin_identity.cli.times import show_span
from pin_identity.cli.values import as_id
from pin_identity.client.replies import RoleInScope
from pin_identity.client.requests import AccessRequest
from pin_identity.domain.access_requests import RequestStatus, ShortenedBy
from pin_identity.domain.scopes import Scope

_SHORTENED: dict[str, str] = {
    ShortenedBy.APPROVER: "The approver gave less than was asked for.",
    ShortenedBy.ELIGIBILITY: "That is less than was asked for, because the eligibility ends then.",
}


def named_scope(directory: Directory, group: str | None, project: str | None) -> Scope:
    """With neither a group nor a project, it is the whole company."""
    target = assignments.locate(directory, Filters(group=group, project=project))
    ids = directory.one_company(), target.project_group_id, target.project_id
    return Scope(assignments.implied_scope_type(*ids), *ids)


def role_and_place(labels: Labels, item: RoleInScope) -> dict[str, str]:
    return {"Role": labels.role(item), "Where": labels.where(item)}


def find(
    directory: Directory, filters: Filters, *, status: str | None, to_decide: bool = False
) -> list[AccessRequest]:
    """A named approver may have no right to look users up. The requests' own names serve then."""
    may_look_up = directory.may_look_up_users
    name = None if may_look_up or not filters.user or as_id(filters.user) else filters.user
    by_name = name and "@" not in name
    target = assignments.locate(
        directory, filters._replace(user=None) if by_name else filters, prefer_live=True
    )
    found = directory.client.list_requests(
        company=directory.one_company(),
        user_id=target.user_id,
        role_id=target.role_id,
        project_group_id=target.project_group_id,
        project_id=target.project_id,
        status=status,
        to_decide=to_decide or None,
    )
    return [
        each for each in found if not by_name or fold_name(each.full_name) == fold_name(name or "")
    ]


def find_pending(directory: Directory, filters: Filters) -> UUID:
    """The id of the only Pending request that the filters match."""
    found = find(directory, filters, status=RequestStatus.PENDING)
    if not found:
        raise Failure(
            "There is no such Pending request that you can see. "
            "`pin-identity requests list --status all` shows those that are."
        )
    if len(found) > 1:
        labels = Labels(directory)
        choices = (
            [each.request_id, each.full_name, *role_and_place(labels, each).values()]
            for each in found
        )
        advice = "Name one with --role, --project, --group or its id:"
        raise ambiguous(f"{len(found)} Pending requests match. {advice}", choices)
    return found[0].request_id


def report(
    directory: Directory,
    request: AccessRequest,
    zone: tzinfo | None,
    *,
    dry_run: bool,
    as_json: bool,
) -> None:
    if as_json:
        print_json(request.as_received)
        return
    is_pending = request.status == RequestStatus.PENDING
    decider = request.decided_by_user_id if directory.may_look_up_users else None
    labels = Labels(directory, [decider] if decider else [])
    fields = {
        "User": request.full_name,
        **role_and_place(labels, request),
        "Asked for": show_span(request.term),
        "Why": request.comment,
        "Lapses": show_with_zone(request.lapses_at, zone) if is_pending else None,
        "Given until": request.expires_at and show_with_zone(request.expires_at, zone),
        "By": decider and labels.actor(decider),
        "Answer": request.decision_comment,
        "Id": None if dry_run else request.request_id,
    }
    heading = f"Would be {request.status}" if dry_run else request.status
    console.print(Text(plain(heading), "bold green"))
    print_fields({name: value for name, value in fields.items() if value})
    if request.shortened_by:
        say(_SHORTENED.get(request.shortened_by, "That is less than was asked for."))


def show_all(
    directory: Directory,
    requests: Sequence[AccessRequest],
    zone: tzinfo | None,
    *,
    action: str = "",
    ids: bool = False,
) -> None:
    """Oldest first, which is the order in which they lapse."""
    labels = Labels(directory)
    rows = [
        {
            "User": each.full_name,
            **role_and_place(labels, each),
            "For": show_span(each.term),
            "Asked": show_time(each.created_at, zone),
            "Status": each.status,
            "Why": each.comment,
            **({"Id": each.request_id} if ids else {}),
        }
        for each in requests
    ]
    summary = f"{action} {counted(len(rows), 'request')}.".strip()
    if rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
        summary += f" {zone_note(zone)}"
    say(summary)
