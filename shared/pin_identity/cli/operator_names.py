"""Names in the operators' commands.

Those commands call a function, and must work while the API is down. So an id is taken as it is, and
only a name is looked up, through the API.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from uuid import UUID

import typer

from pin_identity.cli.output import Failure, note
from pin_identity.cli.values import as_id
from pin_identity.client.errors import Halted, Unavailable

if TYPE_CHECKING:
    from pin_identity.cli.directory import Directory


def user_id(reference: str, stack: str | None) -> UUID:
    if found := as_id(reference):
        return found
    with _directory(reference, stack) as directory:
        user = directory.users.get(reference, directory.company)
    note(f"{reference} is user {user.user_id}.")
    return user.user_id


def company_id(reference: str, stack: str | None) -> UUID:
    if found := as_id(reference):
        return found
    with _directory(reference, stack) as directory:
        return directory.company_id(reference)


@contextmanager
def _directory(reference: str, stack: str | None) -> Iterator["Directory"]:
    missing = []
    if not (_is_set("PIN_TOKEN") or _is_set("PIN_TOKEN_COMMAND")):
        missing.append("PIN_TOKEN or PIN_TOKEN_COMMAND")
    # Without the URL, the name would be looked up in the local stack and used in the deployment.
    if stack and not _is_set("PIN_API_URL"):
        missing.append("PIN_API_URL")
    if missing:
        raise typer.BadParameter(
            f"{reference!r} is not an id, and only the API can look up a name. "
            f"Give the id, or set {', and '.join(missing)}."
        )
    from pin_identity.cli import session

    try:
        with session.signed_in(None) as directory:
            yield directory
    except (Halted, Unavailable) as error:
        raise Failure(
            f"{error}\nNothing was done. Give an id in place of {reference!r}: that needs no API."
        ) from error


def _is_set(name: str) -> bool:
    return bool(os.environ.get(name, "").strip())
