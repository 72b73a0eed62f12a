"""The commands `import` and `undo`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pin_identity.cli import options
from pin_identity.cli.imports.import_ids import new_import_id, parse_import_id, trace_id
from pin_identity.cli.options import checked, option
from pin_identity.cli.output import Failure, JsonOption, note, print_json, progress_bar, say
from pin_identity.sheets.decoding import parse_encoding
from pin_identity.sheets.errors import BadFile
from pin_identity.sheets.text import quoted

app = typer.Typer()


class Kind(StrEnum):
    COMPANIES = "companies"
    ROLES = "roles"
    SCOPES = "scopes"
    USERS = "users"
    TEAMS = "teams"
    ASSIGNMENTS = "assignments"


def _check_mapping(text: str) -> str:
    if not text.rpartition("=")[0].strip():
        raise ValueError("must be a heading of the file, = and a column, as in 'Staff mail=email'")
    return text


@app.command("import", rich_help_panel=options.PANEL)
def import_(
    kind: Annotated[Kind, typer.Argument(case_sensitive=False, help="What the file holds.")],
    file: Annotated[Path, typer.Argument(help="CSV or .xlsx, with a header; at most 50 MB.")],
    zone: options.Zone = None,
    update: Annotated[
        bool,
        typer.Option(
            "--update", help="Also change what differs, and block or remove who has left."
        ),
    ] = False,
    mappings: Annotated[
        list[str] | None,
        option("--map", "THEIRS=OURS", "Read a heading as a column, or =ignore.", _check_mapping),
    ] = None,
    encoding: Annotated[
        str | None,
        option("--encoding", "NAME", "In place of the detected one: koi8-r.", parse_encoding),
    ] = None,
    sheet_name: Annotated[
        str | None, option("--sheet", "NAME", "The sheet, if several of a workbook's fit.")
    ] = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Add what a file holds. Rows are independent, and a rerun resumes.

    \b
    companies    companyId, name, type, strictDelegation
    roles        code, name, permissions
    scopes       project, group; or name, type, group, id
    users        email, fullName, phone, status, leftAt, role; or an
                 export of Entra ID, Okta, Google Workspace, Keycloak or 1C
    teams        team, member
    assignments  user, role, project, group, scopeType,
                 startsAt, expiresAt, comment

    Users, teams, roles, projects and groups may be given by name.
    A platform administrator adds a company column, or --company.
    """
    if update and kind is Kind.ASSIGNMENTS:
        raise typer.BadParameter("an import never changes an assignment", param_hint="'--update'")
    from pin_identity.cli import session
    from pin_identity.cli.imports import kinds, report_view, run, unknown_columns
    from pin_identity.cli.imports.report import Report
    from pin_identity.sheets.reading import read_sheet

    rules = kinds.KINDS[kind]
    try:
        layout = rules.layout.with_mapping([text.rpartition("=")[::2] for text in mappings or []])
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="'--map'") from None
    try:
        sheet = read_sheet(file, layout, encoding=encoding, sheet_name=sheet_name)
        sheet = rules.prepare(sheet, zone)
    except BadFile as fault:
        if as_json:
            print_json(Report.of_bad_file(fault).as_json(with_updated=update))
        raise Failure(f"{fault} Nothing was imported.") from fault

    import_id = None if dry_run else new_import_id()
    ignored = unknown_columns.ignored_headings(sheet)
    report = Report(len(sheet.rows), import_id, sheet.encoding, ignored)
    if sheet.encoding and not (encoding or sheet.encoding.startswith("utf")):
        note(f"Reading it as {sheet.encoding}. If names look wrong, pass --encoding.")
    if ignored:
        note(f"Ignoring the columns {', '.join(map(quoted, ignored))}.")
    gives_roles = kind is Kind.USERS and "role" in sheet.columns
    can_grant = gives_roles or kind in (Kind.TEAMS, Kind.ASSIGNMENTS)

    with session.signed_in(company) as directory:
        directory.require(rules.needs)
        if import_id:
            directory.client.connection.start_trace(trace_id(import_id))
        if import_id and can_grant:
            note(f"This is import {import_id}.")  # Now, in case the command is killed.
        context = run.Context(directory, run.Options(dry_run, update, zone), sheet, report)
        with progress_bar() as bar:
            task = bar.add_task("Checking" if dry_run else "Importing", total=len(sheet.rows))
            run.Import(context, rules.planner(context), lambda: bar.advance(task)).run()

    counts = report.counts(with_updated=True)
    if as_json:
        print_json(report.as_json(with_updated=update))
    else:
        report_view.show(report, dry_run=dry_run, with_updated=update)
        if counts["failed"] and (translated := kinds.translated_headings(sheet)):
            note(f"It read {', '.join(translated)}. --map 'Heading=ignore' leaves a column out.")
        if import_id and can_grant and (counts["created"] or counts["updated"] or report.stopped):
            say(f"To revoke what it granted: pin-identity undo {import_id}")
    if report.stopped:
        raise Failure(f"{report.stopped}\nThe import stopped early. Run it again to resume.")
    if counts["failed"]:
        raise typer.Exit(1)


@app.command(rich_help_panel=options.PANEL)
def undo(
    import_ids: Annotated[
        list[str],
        typer.Argument(
            metavar="IMPORT_ID...",
            parser=checked(parse_import_id),
            help="The id that the import printed. A resumed import has one for each run.",
        ),
    ],
    comment: options.Comment = None,
    zone: options.Zone = None,
    company: options.Company = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: JsonOption = False,
) -> None:
    """Take back what an import gave. It is shown first, and a rerun is safe.

    It revokes assignments, cancels scheduled grants, and removes the members that it added.
    Users, teams, roles, projects and companies that the import added or changed stay as they are.
    """
    from pin_identity.cli import revoking, session
    from pin_identity.cli.imports import undoing

    import_ids = list(dict.fromkeys(import_ids))
    comment = comment or f"Undo of import {', '.join(import_ids[:10])}"
    with session.signed_in(company) as directory:
        given = undoing.find(directory, import_ids)
        note(undoing.NOT_UNDONE)
        revoking.revoke_all(directory, given, comment, options.Manner(zone, dry_run, as_json, yes))
