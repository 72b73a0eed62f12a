"""The command `notices`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pin_identity.cli import options
from pin_identity.cli.options import PANEL
from pin_identity.cli.output import JsonOption, counted, note, print_json, print_table, say

if TYPE_CHECKING:
    from pin_identity.client.notices import Notice

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def notices(
    all_: Annotated[bool, typer.Option("--all", help="Include those that are read.")] = False,
    mark_read: Annotated[
        bool, typer.Option("--mark-read", help="Then mark those that were shown as read.")
    ] = False,
    zone: options.Zone = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Show your unread notices, newest first: ends that are near, requests and reviews."""
    from pin_identity.cli import moments, session

    with session.signed_in(None) as directory:
        found = list(directory.client.list_notices(unread=None if all_ else True))
        if as_json:
            print_json([notice.as_received for notice in found])
        elif found:
            rows = [
                (moments.show_time(each.created_at, zone), _state(each), _words(each))
                for each in found
            ]
            print_table(["When", "State", "Notice"], rows)
            note(moments.zone_note(zone))
        else:
            say("You have no notices." if all_ else "You have no unread notices.")
        if mark_read and dry_run:
            unread = sum(each.read_at is None for each in found)
            note(f"Would mark {counted(unread, 'notice')} as read.")
        elif mark_read and found:
            marked = directory.client.mark_notices_read(up_to=found[0].created_at)
            note(f"Marked {counted(marked, 'notice')} as read.")


def _state(notice: "Notice") -> str:
    return "outdated" if notice.outdated else "read" if notice.read_at else "new"


def _words(notice: "Notice") -> str:
    return f"{notice.text} “{notice.comment}”" if notice.comment else notice.text
