"""What a row of an assignments file asks for."""

from datetime import UTC, datetime, tzinfo
from functools import partial

from pin_identity.cli import assignments
from pin_identity.cli.assignments import Grant
from pin_identity.cli.errors import invalid
from pin_identity.cli.imports import (
    contradictions,
    giving,
    people,
    places,
    records,
    standing,
    unknown_columns,
    vocabulary,
)
from pin_identity.cli.imports.report import Outcome
from pin_identity.cli.imports.run import Context, Plan, Step
from pin_identity.cli.times import parse_end, parse_time
from pin_identity.sheets.tables import Row, Sheet
from pin_identity_consumer.decision import has_ended

_USER = ("user", "userId", "email")
_ROLE = ("role", "roleId", "roleCode")

LAYOUT = vocabulary.layout(
    "assignments",
    "person",
    required=[[*_USER, "login", "fullName", "lastName"], [*_ROLE, "roleName"]],
    first_filled=[*people.NAME_COLUMNS, "roleName", "scope", "comment"],
)


def prepare(sheet: Sheet, zone: tzinfo | None) -> Sheet:
    unknown_columns.refuse_end_dates(sheet, use="expiresAt")
    unknown_columns.refuse_statuses(sheet)
    if "scopeType" not in sheet.columns:
        unknown_columns.refuse_scopes(sheet, use="project (or group)")
    return contradictions.with_faults(standing.with_utc_offsets(sheet), zone)


def planner(context: Context) -> Plan:
    return partial(_plan, context)


def _plan(context: Context, row: Row) -> Step | Outcome:
    directory, options = context.directory, context.options
    # Granted directly, a member's assignment would outlast their membership and the team's grant.
    if row.texts("throughTeam", "teamGrantId"):
        return Outcome.SKIPPED
    if standing.was_revoked(row) or standing.gives_access(row, options.zone) is False:
        return Outcome.SKIPPED
    term = row.read("expiresAt", partial(parse_end, zone=options.zone))
    end = min(filter(None, [term, standing.leaving_time(row, options.zone)]), default=None)
    if has_ended(end, datetime.now(UTC)):
        return Outcome.SKIPPED
    if end != term:
        context.report.warn(row.line, "The grant ends on the person's leaving date.")

    company, user_id = people.locate(context, row, records.company_of(directory, row), "user")
    roles = row.texts(*_ROLE) or row.texts("roleName")
    role_id = records.only_one({directory.role_id(role, company) for role in roles}, _ROLE)
    scope_type, group, project = places.read_place(directory, row, company)
    # A row with no scope is for the whole company only if the file has no scope column at all, so
    # that a forgotten cell cannot widen a grant. Platform scope must always be written out.
    has_scope_column = any(column in context.sheet.columns for column in places.COLUMNS)
    if not (scope_type or group or project) and (has_scope_column or not company):
        raise invalid("The row has no scope. For the whole company, give scopeType Organization.")
    scope_type = scope_type or assignments.implied_scope_type(company, group, project)

    comment = row.read("comment", str)
    if comment and not row.text("expiresAt") and _is_time(comment):
        raise invalid('The comment is a date, and expiresAt is empty. Move it, or write "never".')
    start = giving.start_before(end, row, options.zone)
    wanted = Grant(company, user_id, role_id, scope_type, group, project, end, comment, start)
    return Step(
        keys=[(user_id, wanted.place, start)],
        values=end,
        apply=partial(giving.give, directory.client, wanted, dry_run=options.dry_run),
        queue=user_id,
    )


def _is_time(text: str) -> bool:
    try:
        parse_time(text, UTC)
    except ValueError:
        return False
    return True
