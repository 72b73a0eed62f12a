"""Operators' commands for a running service: `status`, `block`, `republish` and `verify`."""

from typing import Annotated
from uuid import UUID

import typer

from pin_identity.cli.invoke import StackOption, invoke, invoker
from pin_identity.cli.operate import PANEL
from pin_identity.cli.output import (
    Failure,
    JsonOption,
    console,
    print_fields,
    print_json,
    print_table,
    progress_bar,
    report,
)

app = typer.Typer()

_DIFFERENCES_SHOWN = 50


@app.command(rich_help_panel=PANEL)
def status(stack: StackOption = None, as_json: JsonOption = False) -> None:
    """Show how far behind the jobs are, with the ids behind each fault."""
    result = invoke("operate", {"command": "status"}, stack=stack)
    faults = result["faults"]
    if as_json:
        print_json(result)
    else:
        figures = {name: value for name, value in result.items() if isinstance(value, int)}
        print_fields(figures | {f"last {job}": at for job, at in result["lastRuns"].items()})
        if faults:
            console.print()
            print_table(["Fault", "Detail", "Ids"], (fault.values() for fault in faults))
    if faults:
        raise Failure("There are faults. docs/runbook.md says what to do about each.")


@app.command(rich_help_panel=PANEL)
def block(
    user: Annotated[UUID, typer.Option(metavar="ID", help="The user to stop.")],
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the audit log.")],
    stack: StackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Suspend all of one person's access at once, even a last manager's."""
    event = {"command": "block", "userId": str(user), "comment": comment}
    report(invoke("operate", event, stack=stack), as_json=as_json)


@app.command(rich_help_panel=PANEL)
def republish(
    user: Annotated[UUID | None, typer.Option(metavar="ID", help="One user.")] = None,
    company: Annotated[UUID | None, typer.Option(metavar="ID", help="A company's users.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every user.")] = False,
    stack: StackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue fresh snapshots. The relay sends them behind any real change."""
    if [bool(user), bool(company), everyone].count(True) != 1:
        raise typer.BadParameter("give exactly one of --user, --company and --all")
    target = {"userId": user and str(user), "companyId": company and str(company), "all": everyone}
    queued, cursor = 0, None
    with invoker("operate", stack=stack) as call, progress_bar() as bar:
        task = bar.add_task("Queueing", total=None)
        while True:
            page = call({"command": "republish", **target, "cursor": cursor})
            queued += page["queued"]
            bar.update(task, completed=queued)
            if (cursor := page["nextCursor"]) is None:
                break
    report({"queued": queued}, as_json=as_json)


@app.command(rich_help_panel=PANEL)
def verify(
    repair: Annotated[
        bool, typer.Option("--repair", help="Republish those who differ, above the topic.")
    ] = False,
    stack: StackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the topic with the database. Run it with --repair after a restore from backup."""
    from pin_identity.cli.verification import compare

    with invoker("operate", stack=stack) as call, progress_bar() as bar:
        result = compare(call, bar, repair=repair)
    found = result["differences"]
    if as_json:
        print_json(result)
    else:
        print_fields(result | {"differences": len(found)})
        if found:
            console.print()
            columns = ["User", "Cause", "In topic", "In database"]
            print_table(columns, (each.values() for each in found[:_DIFFERENCES_SHOWN]))
        if len(found) > _DIFFERENCES_SHOWN:
            console.print(f"The first {_DIFFERENCES_SHOWN} are shown. --json lists them all.")
    if found and not repair:
        raise Failure("The topic and the database differ. Run this again with --repair.")
