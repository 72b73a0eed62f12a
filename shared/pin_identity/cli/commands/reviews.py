"""The group of commands `reviews`."""

from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from pin_identity.cli import confirmation, options, time_options
from pin_identity.cli.commands import review_items
from pin_identity.cli.commands.review_items import Verdict, Which
from pin_identity.cli.options import Filters, option
from pin_identity.cli.output import JsonOption, counted, print_json, say

app = typer.Typer(help="Review who has access, revoke what is not needed, and keep the evidence.")


class Status(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    ALL = "all"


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
    due_at = time_options.deadline("--due", due, zone)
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
                directory.users.locate(each, home, prefer_live=True)[1] for each in reviewers or ()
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
            review_views.show_review(directory, review, zone, is_stored=not dry_run)


@app.command("list")
def list_(
    status: Annotated[
        Status, typer.Option(case_sensitive=False, help="Which to include.")
    ] = Status.ALL,
    mine: Annotated[
        bool, typer.Option("--mine", help="Only those of which you are a reviewer.")
    ] = False,
    zone: options.Zone = None,
    company: options.Company = None,
    as_json: JsonOption = False,
) -> None:
    """List the reviews that you can see, with their progress."""
    from pin_identity.cli import review_views, session

    with session.signed_in(company) as directory:
        home, named = directory.one_company(), None if status is Status.ALL else status
        found = list(directory.client.list_reviews(company=home, status=named, mine=mine or None))
        if as_json:
            print_json([review.as_received for review in found])
        else:
            review_views.show_reviews(directory, found, zone)


@app.command()
def show(
    which: Which,
    inherited: Annotated[
        bool,
        typer.Option("--inherited", help="Instead, the access that covered its scope from above."),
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
            send = partial(
                directory.client.close_review,
                company=directory.one_company(),
                review_id=review.review_id,
                comment=comment,
            )
            question = review_views.closing_question(review)
            review = send(dry_run=True)
            if not dry_run:
                confirmation.confirm(question, yes=yes)
                review = send(dry_run=False)
            say("Would close, with these outcomes." if dry_run else "Closed.")
        if not as_json:
            review_views.show_review(directory, review, zone)
    if as_json:
        print_json(review.as_received)


app.add_typer(review_items.app)
