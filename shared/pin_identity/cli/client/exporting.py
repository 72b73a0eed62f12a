"""Assignments as a CSV file for an access review."""

import csv
import locale
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from pin_identity.cli.client import formulas
from pin_identity.cli.client.connection import Json
from pin_identity.cli.output import Failure

# What a reviewer reads comes first, and the ids last.
COLUMNS = (
    "fullName",
    "email",
    "role",
    "scopeType",
    "status",
    "inForce",
    "expiresAt",
    "grantedAt",
    "grantedBy",
    "revokedAt",
    "revokedBy",
    "companyId",
    "projectGroupId",
    "projectId",
    "userId",
    "grantedByUserId",
    "revokedByUserId",
    "assignmentId",
)
_PEOPLE = ("userId", "grantedByUserId", "revokedByUserId")


def people(assignments: Iterable[Json]) -> set[str]:
    """The ids of everyone whom the file names."""
    return {a[person] for a in assignments for person in _PEOPLE if a[person]}


def refuse_unfit(path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise Failure("An export is CSV, which Excel opens only under a name that ends in .csv.")
    # Writing replaces it, which must never happen to a device or a pipe.
    if path.exists() and not path.is_file():
        raise Failure(f"{path} is not a regular file. Give the name of one, such as access.csv.")
    if not path.parent.is_dir():
        raise Failure(f"There is no folder {path.parent}.")


def local_delimiter() -> str:
    """Excel splits at semicolons wherever the decimal mark is a comma, as it is in Russia."""
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "")
        return ";" if locale.localeconv()["decimal_point"] == "," else ","
    except locale.Error:
        return ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def write(
    path: Path, assignments: Iterable[Json], users: Mapping[str, Json], delimiter: str
) -> None:
    """Replace the file whole, or leave it as it was. Only its owner can read it."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent) as folder:
            draft = Path(folder, "draft.csv")
            draft.touch(0o600)
            # Without the byte-order mark, Excel does not read the file as UTF-8.
            with draft.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file, delimiter=delimiter)
                writer.writerow(COLUMNS)
                writer.writerows(_cells(assignment, users) for assignment in assignments)
            draft.replace(target)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from error


def _cells(assignment: Json, users: Mapping[str, Json]) -> list[str]:
    user, grantor, revoker = (users.get(assignment[person], {}) for person in _PEOPLE)
    row = assignment | {
        "fullName": user.get("fullName"),
        "email": user.get("email"),
        "role": assignment["roleCode"],
        "inForce": "true" if assignment["inForce"] else "false",
        "grantedBy": grantor.get("fullName"),
        "revokedBy": revoker.get("fullName"),
        "companyId": assignment["scopeOrganizationId"],
        "projectGroupId": assignment["scopeProjectGroupId"],
        "projectId": assignment["scopeProjectId"],
    }
    return [formulas.defuse(row[column] or "") for column in COLUMNS]
