"""What a row of a companies, roles or users file asks for."""

import json
import re
from collections.abc import Callable
from functools import partial
from unicodedata import normalize
from uuid import uuid4

from pin_identity.cli.client import assignment_rows, lookalikes
from pin_identity.cli.client.assignments import Grant
from pin_identity.cli.client.connection import Json
from pin_identity.cli.client.directory import Directory
from pin_identity.cli.client.errors import DIFFERS, Refused, invalid
from pin_identity.cli.client.importing import Options, Outcome, Step
from pin_identity.cli.client.sheet import Layout, Row, Sheet
from pin_identity.cli.client.values import parse_choice, parse_flag, parse_id
from pin_identity.domain.directory import CompanyType, UserStatus
from pin_identity.domain.errors import Code
from pin_identity.domain.roles import RoleStatus
from pin_identity.domain.scopes import ScopeType

COMPANIES = Layout(
    required=[["companyId"], ["name"], ["type"]],
    optional=["strictDelegation"],
    aliases={"id": "companyId"},
)
ROLES = Layout(
    required=[["code"], ["name"], ["permissions"]],
    optional=["companyId"],
    aliases={"company": "companyId"},
)
USERS = Layout(
    required=[["userId", "email"], ["fullName"]],
    optional=["companyId", "phone", "status", "role"],
    aliases={"id": "userId", "name": "fullName", "company": "companyId", "roleId": "role"},
)


def plan_company(directory: Directory, options: Options, row: Row) -> Step:
    company = row.require("companyId", parse_id)
    directory.company_for(company)
    wanted = _given(
        name=row.require("name", str),
        type=row.require("type", partial(parse_choice, CompanyType)),
        strictDelegation=row.read("strictDelegation", parse_flag),
    )
    put = partial(_write, directory, options, "PUT", f"admin/companies/{company}", wanted)
    existing = directory.companies().get(company)
    return Step([company], wanted, partial(_settle, options, existing, wanted, put, put))


def plan_role(directory: Directory, options: Options, row: Row) -> Step:
    company = _company(directory, row)
    code = row.require("code", str.lower)
    permissions = sorted(set(re.findall(r"[^\s,;|]+", row.text("permissions").lower())))
    wanted = {"name": row.require("name", str), "permissions": permissions}
    existing = directory.find_role(code, company)
    if existing and existing["status"] == RoleStatus.ARCHIVED:
        raise Refused(Code.ROLE_ARCHIVED, f"The role {code} is archived. Choose another code.")
    if existing and existing["companyId"] is None:
        raise Refused(Code.ROLE_CODE_TAKEN, f"{code} is a system role. Choose another code.")

    write = partial(_write, directory, options, company=company)
    create = partial(write, "POST", "roles", {"code": code, **wanted})
    update = partial(write, "PATCH", f"roles/{existing and existing['roleId']}", wanted)
    return Step(
        [(company, code)], wanted, partial(_settle, options, existing, wanted, create, update)
    )


def inspect_users(sheet: Sheet) -> None:
    if "role" in sheet.columns:
        lookalikes.refuse_unread_ends(sheet)
        lookalikes.refuse_unread_scopes(sheet)


def plan_user(directory: Directory, options: Options, row: Row) -> Step:
    company = _company(directory, row)
    user_id, email = row.read("userId", parse_id), row.read("email", str)
    if not (reference := user_id or email):
        raise invalid("A user needs a userId or an email, or a rerun could not recognize them.")
    wanted = _given(
        fullName=row.require("fullName", str),
        email=email,
        phone=row.read("phone", str),
        status=row.read("status", partial(parse_choice, UserStatus)),
    )
    role_id = row.read("role", partial(directory.role_id, company=company))
    existing = directory.find_user(reference, company)

    # Without an id, a user with a role is invited, which makes the user and the grant together.
    if existing or (directory.is_administrator and (user_id or not role_id)):
        chosen = existing["userId"] if existing else user_id or str(uuid4())
        apply = partial(
            _mirror_user, directory, options, company, chosen, existing, wanted, role_id
        )
    elif user_id:
        raise Refused(
            Code.FORBIDDEN,
            "Only a platform administrator can choose a new user's id. Leave userId empty.",
        )
    else:
        apply = partial(_invite, directory, options, company, wanted, role_id)
    subjects = [existing["userId"] if existing else user_id, email and (company, email.lower())]
    return Step(list(filter(None, subjects)), (company, user_id, wanted, role_id), apply)


def _invite(
    directory: Directory, options: Options, company: str, wanted: Json, role_id: str | None
) -> Outcome:
    body = {**wanted, "roleId": role_id}
    if not (status := body.pop("status", UserStatus.INVITED)).has_access:
        raise invalid(f"This row is an invitation, which cannot make a user who is {status}.")
    _write(directory, options, "POST", "companies/my/users/invitations", body, company=company)
    return Outcome.CREATED


def _mirror_user(
    directory: Directory,
    options: Options,
    company: str,
    user_id: str,
    existing: Json | None,
    wanted: Json,
    role_id: str | None,
) -> Outcome:
    wanted = _as_stored(wanted, existing, options) if existing else wanted

    def save() -> None:
        if directory.is_administrator:
            kept = {name: existing[name] for name in ("email", "phone")} if existing else {}
            body = {"companyId": company, **kept, **wanted}
            _write(directory, options, "PUT", f"admin/users/{user_id}", body)
        elif _differences(existing or {}, wanted) == ["status"]:
            body = {"status": wanted["status"]}
            _write(directory, options, "PATCH", f"companies/my/users/{user_id}", body)
        else:
            raise Refused(
                Code.FORBIDDEN, "Only a platform administrator can change more than the status."
            )

    outcome = _settle(options, existing, wanted, save, save)
    if role_id and (existing or not options.dry_run):
        grant = Grant(company, user_id, role_id, ScopeType.ORGANIZATION)
        granted = assignment_rows.ensure(directory, grant, dry_run=options.dry_run)
        return granted if outcome is Outcome.UNCHANGED else outcome
    return outcome


def _as_stored(wanted: Json, existing: Json, options: Options) -> Json:
    """Leave out what is no real difference: an address's case, or having signed in since."""
    same = set()
    if wanted.get("email", "").lower() == (existing["email"] or "").lower():
        same.add("email")
    statuses = (existing["status"], wanted.get("status"))
    if statuses == (UserStatus.ACTIVE, UserStatus.INVITED) or (
        statuses == (UserStatus.INVITED, UserStatus.ACTIVE) and not options.update
    ):
        same.add("status")
    return {name: value for name, value in wanted.items() if name not in same}


def _settle(
    options: Options,
    existing: Json | None,
    wanted: Json,
    create: Callable[[], None],
    update: Callable[[], None],
) -> Outcome:
    if existing is None:
        create()
        return Outcome.CREATED
    if not (differences := _differences(existing, wanted)):
        return Outcome.UNCHANGED
    if not options.update:
        stored = (
            f"{name} {json.dumps(existing[name], ensure_ascii=False)}" for name in differences
        )
        raise Refused(
            DIFFERS,
            f"It already exists, with {' and '.join(stored)}. "
            "It was not changed: correct the row, or pass --update.",
        )
    update()
    return Outcome.UPDATED


def _differences(existing: Json, wanted: Json) -> list[str]:
    return [name for name in wanted if _as_seen(existing.get(name)) != _as_seen(wanted[name])]


def _as_seen(value: object) -> object:
    """A no-break space or a separate accent looks the same, so it is no difference."""
    return normalize("NFKC", value) if isinstance(value, str) else value


def _write(
    directory: Directory,
    options: Options,
    method: str,
    path: str,
    body: Json,
    company: str | None = None,
) -> None:
    header = directory.header(company)
    directory.connection.write(method, path, body, company=header, dry_run=options.dry_run)


def _company(directory: Directory, row: Row) -> str:
    if company := directory.company_for(row.read("companyId", parse_id)):
        return company
    raise invalid("The row names no company. Fill in companyId, or pass --company.")


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
