"""The commands of the group `reviews` that are about a review's items."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli import confirmation, options
from pin_identity.cli.options import Filters, option
from pin_identity.cli.output import Failure, JsonOption, counted, note, print_json, say
from pin_identity.cli.values import parse_id

app = typer.Typer()


class Verdict(StrEnum):
    KEEP = "keep"
    REVOKE = "revoke"


Which = Annotated[str, options.argument("REVIEW", "A review's name or id.")]
Undecided = Annotated[
    bool, typer.Option("--undecided", help="Only the items that nobody has answered.")
]


@app.command()
def items(
    which: Which,
    user: options.User = None,
    role: options.Role = None,
    group: options.Group = None,
    project: options.Project = None,
    undecided: Undecided = False,
    mine: Annotated[
        bool, typer.Option("--mine", help="Only the items that are for you to decide.")
    ] = False,
    ids: Annotated[bool, typer.Option("--ids", help="Show each item's id.")] = False,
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
    every: Annotated[
        bool, typer.Option("--all", help="Every match that is yours to decide.")
    ] = False,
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
        if every:  # A refusal, as of a closed review, should come before the question.
            reviewing.decide(directory, review, chosen[:1], decision, comment, dry_run=True)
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
def export(
    which: Which,
    file: Annotated[Path, typer.Argument(help="The CSV file to write, or to replace.")],
    partial: Annotated[
        bool, typer.Option("--partial", help="Write it even if you see only a part.")
    ] = False,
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
