"""A person's name and addresses, as directories and HR systems spread them over columns."""

from uuid import UUID

from pin_identity.cli.imports import records, vocabulary
from pin_identity.cli.imports.run import Context
from pin_identity.cli.names import fold_name
from pin_identity.cli.values import as_id
from pin_identity.domain.tenants import ALL_COMPANIES, Within
from pin_identity.sheets.tables import Row, Sheet

NAME_COLUMNS = ("fullName", "firstName", "middleName", "lastName")


def full_name(sheet: Sheet, row: Row) -> str | None:
    if whole := row.text("fullName"):
        return whole
    parts = ["firstName", "middleName", "lastName"]
    if any(vocabulary.is_listed(h, "last_name_first") for h in sheet.columns.get("lastName", ())):
        parts = ["lastName", "firstName", "middleName"]
    return " ".join(row.texts(*parts)) or None


def locate(context: Context, row: Row, within: Within, column: str) -> tuple[UUID | None, UUID]:
    """The company and id of the row's user. A name is used only if it has no id and no address.

    `column` is the one that may hold any of the three.
    """
    directory, columns = context.directory, (column, "userId", "email")
    references = row.texts(*columns)
    exact = [text for text in references if "@" in text or as_id(text)]
    if not references and (logins := sign_in_addresses(row)):
        known = (login for login in logins if directory.users.with_email(login, within))
        references = [next(known, logins[0])]
    elif not references:
        name = full_name(context.sheet, row)
        references = [name] if name else row.texts("login")

    found = {directory.users.locate(text, within, prefer_live=True) for text in exact or references}
    company, user_id = records.only_one(found, columns)
    if exact and (names := set(references) - set(exact)):
        user = directory.users.get(str(user_id), company or ALL_COMPANIES)
        records.only_one({fold_name(name) for name in [user.full_name, *names]}, columns)
    return company, user_id


def sign_in_addresses(row: Row) -> list[str]:
    """The logins that are addresses. Entra ID gives a guest a made-up one, with #EXT# in it."""
    return [text for text in row.texts("login") if "@" in text and "#ext#" not in text.lower()]
