"""The group of commands `reviews`."""

from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli import confirmation, options
from pin_identity.cli.moments import Looking
from pin_identity.cli.options import Filters, option
from pin_identity.cli.output import Failure, JsonOption, counted, note, print_json, say
from pin_identity.cli.times import parse_span
from pin_identity.cli.values import parse_id

app = typer.Typer(help="Review who has access, revoke what is not needed, and keep the evidence.")


class Verdict(StrEnum):
    KEEP = "keep"
    REVOKE = "revoke"


class Status(StrEnum):
    OPEN = "open"
    CLOSED = "closed"


def _flag(name: str, help: str) -> object:
    return typer.Option(name, help=help)


Which = Annotated[str, options.argument("REVIEW", "A review's name or id.")]
Undecided = Annotated[bool, _flag("--undecided", "Only the items that nobody has answered.")]


@app.command("open")
def open_(
    name: Annotated[str, options.argument("NAME", "What people will call it.")],
    due: Annotated[str, option("--due", "TIME", "When it closes: friday 18:00, or a span: 2w.")],
    if_unanswered: Annotated[
        Verdict, typer.Option(case_sensitive=False, help="What happens then to undecided items.")
    ],
    reviewers: Annotated[
        list[str] | None, option("--reviewer", "USER", "Repeat it. Else each item's managers.")
    ] = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Open a review of the company, a group with its projects, or a project."""
    options.at_most_one(group=group, project=project)
    due_at = _due_at(due, zone)
    from pin_identity.cli import assignments, review_views, session

    with session.signed_in(company) as directory:
        home = directory.one_company()
        target = assignments.locate(directory, Filters(None, role, group, project))
        review = directory.client.open_review(
            company=home,
            name=name,
            due_at=due_at,
            if_unanswered=if_unanswered,
            reviewer_user_ids=[
                directory.locate_user(each, home, prefer_live=True)[1] for each in reviewers or ()
            ],
            role_id=target.role_id,
            project_group_id=target.project_group_id,
            project_id=target.project_id,
            comment=comment,
            dry_run=dry_run,
        )
        if as_json:
            print_json(review.as_received)
        else:
            count = counted(review.progress.items, "item")
            say(f"{'Would open' if dry_run else 'Opened'} a review of {count}.")
            review_views.show_review(directory, review, zone)


@app.command("list")
def list_(
    status: Annotated[Status | None, typer.Option(case_sensitive=False, help="Only these.")] = None,
    mine: Annotated[bool, _flag("--mine", "Only those of which you are a reviewer.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List the reviews that you can see, with their progress."""
    from pin_identity.cli import review_views, session

    with session.signed_in(company) as directory:
        home = directory.one_company()
        found = list(directory.client.list_reviews(company=home, status=status, mine=mine or None))
        if as_json:
            print_json([review.as_received for review in found])
        else:
            review_views.show_reviews(directory, found, zone)


@app.command()
def show(
    which: Which,
    inherited: Annotated[
        bool, _flag("--inherited", "Instead, the access that covered its scope from above.")
    ] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Show a review's terms, its progress and, once it has closed, its outcomes."""
    from pin_identity.cli import access_report, review_views, reviewing, session

    with session.signed_in(company) as directory:
        review, home = reviewing.find(directory, which), directory.one_company()
        if not inherited:
            if as_json:
                print_json(review.as_received)
            else:
                review_views.show_review(directory, review, zone)
            return
        rows = list(
            directory.client.list_inherited_access(company=home, review_id=review.review_id)
        )
        if as_json:
            print_json([row.as_received for row in rows])
        else:
            access_report.show(directory, access_report.Report(home, rows), zone, review.opened_at)


@app.command()
def items(
    which: Which,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    undecided: Undecided = False,
    mine: Annotated[bool, _flag("--mine", "Only the items that are for you to decide.")] = False,
    ids: Annotated[bool, _flag("--ids", "Show each item's id.")] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List a review's items, with their decisions and outcomes."""
    options.at_most_one(group=group, project=project)
    from pin_identity.cli import review_views, reviewing, session

    with session.signed_in(company) as directory:
        review, filters = reviewing.find(directory, which), Filters(user, role, group, project)
        found = reviewing.items(directory, review, filters, undecided=undecided, mine=mine)
        if as_json:
            print_json([item.as_received for item in found])
        else:
            review_views.show_items(directory, review, found, zone, ids=ids)
    review_views.note_unplaced(review)
    if review.scope_project_id or review.scope_project_group_id:
        note("Inherited access is not under review. `reviews show --inherited` lists it.")


@app.command()
def decide(
    which: Which,
    decision: Annotated[
        Verdict, typer.Argument(case_sensitive=False, help="It holds at the close.")
    ],
    item_ids: Annotated[
        list[UUID] | None, option("--item", "ID", "From `items --ids`. Repeat it.", parse_id)
    ] = None,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    undecided: Undecided = False,
    every: Annotated[bool, _flag("--all", "Every match that is yours to decide.")] = False,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Decide on one item or, with --all, on all that match. You can change your mind."""
    options.at_most_one(group=group, project=project)
    filters = Filters(user, role, group, project)
    if bool(item_ids) == (any(filters) or undecided or every):
        raise typer.BadParameter("give either --item, or filters such as --user, or --all")
    from pin_identity.cli import review_views, reviewing, session

    with session.signed_in(company) as directory, confirmation.preview(as_json):
        review = reviewing.find(directory, which)
        if item_ids:
            chosen = reviewing.items_by_id(directory, review, item_ids)
        else:
            matches = reviewing.items(directory, review, filters, undecided=undecided)
            chosen = reviewing.choose(matches, every=every)
        review_views.show_items(directory, review, chosen, zone, ids=len(chosen) > 1 and not every)
        count = counted(len(chosen), "item")
        if len(chosen) > 1 and not (every or item_ids):
            raise Failure(f"{count} match. Narrow it down, give --item, or add --all.")
        reviewing.note_overruled(directory, chosen, decision)
        if every and not dry_run:
            confirmation.confirm(f"Mark {count} to {decision}?", yes=yes)
        review = reviewing.decide(directory, review, chosen, decision, comment, dry_run=dry_run)
        left = "" if dry_run else f" {review.progress.undecided:,} undecided."
        say(f"{'Would mark' if dry_run else 'Marked'} {count} to {decision}.{left}")
    if as_json:
        decided = [item.item_id for item in chosen]
        print_json({"reviewId": review.review_id, "decision": decision.title(), "itemIds": decided})


@app.command()
def close(
    which: Which,
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Close a review, and revoke what was decided. Before it is due, the rest is left alone."""
    from pin_identity.cli import review_views, reviewing, session

    with session.signed_in(company) as directory, confirmation.preview(as_json):
        review = reviewing.find(directory, which)
        if review.closed_at:
            say("It was closed already.")
        else:
            if not dry_run:
                confirmation.confirm(review_views.closing_question(review), yes=yes)
            review = directory.client.close_review(
                company=directory.one_company(),
                review_id=review.review_id,
                comment=comment,
                dry_run=dry_run,
            )
            say("Would close, with these outcomes." if dry_run else "Closed.")
        if not as_json:
            review_views.show_review(directory, review, zone)
    if as_json:
        print_json(review.as_received)


@app.command()
def export(
    which: Which,
    file: Annotated[Path, typer.Argument(help="The CSV file to write, or to replace.")],
    partial: Annotated[bool, _flag("--partial", "Write it even if you see only a part.")] = False,
    delimiter: options.DelimiterOption = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """Write the evidence to a CSV file: each item, who decided what and when, and the outcome."""
    from pin_identity.cli import csv_file, review_views, reviewing, session

    csv_file.check(file, delimiter)
    with session.signed_in(company) as directory:
        review = reviewing.find(directory, which)
        found = reviewing.items(directory, review, Filters())
    if len(found) < review.progress.items:
        seen = f"You can see only {len(found):,} of its {counted(review.progress.items, 'item')}."
        if not partial:
            raise Failure(f"{seen} Nothing was written. To export those, add --partial.")
        note(seen)
    rows = reviewing.evidence(review, found)
    csv_file.save(file, reviewing.EVIDENCE, rows, delimiter, as_json=as_json)
    review_views.note_unplaced(review)
    if not review.completed_at:
        note("The review is not complete, so outcomes are missing. Export it again once it is.")


def _due_at(text: str, zone: tzinfo | None) -> datetime:
    try:
        return (datetime.now(UTC) + parse_span(text)).replace(microsecond=0)
    except ValueError:
        due_at = options.moment("--due", text, zone, Looking.AHEAD)
    assert due_at, "an empty option is refused"
    return due_at
