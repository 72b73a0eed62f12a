"""The API's answers, for people to read. Ids are never cut, so that they can be copied."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.text import Text

from pin_identity.cli.client.connection import Json
from pin_identity.cli.output import console, plain, print_fields, print_table


def show_assignment(action: str, assignment: Json) -> None:
    console.print(Text(action, "bold green"))
    print_fields(
        {
            "Assignment": assignment["assignmentId"],
            "User": assignment["userId"],
            "Role": assignment["roleCode"],
            "Scope": scope(assignment),
            "Ends": end(assignment["expiresAt"]),
        }
    )


def show_assignments(assignments: Sequence[Json], users: Mapping[str, Json]) -> None:
    """One table for each scope: a column of their ids would not fit 80 characters."""
    by_scope: dict[str, list[Json]] = {}
    for assignment in assignments:
        by_scope.setdefault(scope(assignment), []).append(assignment)
    for title, held in sorted(by_scope.items()):
        console.print(Text(title, "bold cyan"))
        rows = [
            (_name(a["userId"], users), a["roleCode"], end(a["expiresAt"]), _state(a)) for a in held
        ]
        print_table(["User", "Role", "Ends", "Status"], rows)
        console.print()
    console.print(f"{len(assignments):,} assignment{'' if len(assignments) == 1 else 's'}")


def show_decision(decision: Json) -> None:
    if decision["allowed"]:
        console.print(Text("Allowed", "bold green"))
        print_fields({"Ends": end(decision["until"]), "Via": decision["via"]})
    else:
        console.print(Text("Denied", "bold red"))


def show_import(summary: Json, *, dry_run: bool) -> None:
    for failure in summary["failed"]:
        console.print(plain("Line {line}: {detail} ({code})".format_map(failure)))
    counts = summary | {"failed": len(summary["failed"])}
    totals = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    console.print(Text(f"Dry run, nothing was changed: {totals}" if dry_run else totals, "bold"))


def duplicate(problem: Mapping[str, Any]) -> str:
    return (
        f"Its end: {end(problem['expiresAt'])}. To give it another, first run:\n"
        f"  pin-identity revoke {problem['assignmentId']}"
    )


def scope(assignment: Json) -> str:
    ids = (assignment[f"scope{part}Id"] for part in ("Project", "ProjectGroup", "Organization"))
    return f"{assignment['scopeType']} {next(filter(None, ids), '')}".strip()


def end(instant: str | None) -> str:
    return f"{datetime.fromisoformat(instant):%Y-%m-%dT%H:%M:%SZ}" if instant else "never"


def _name(user_id: str, users: Mapping[str, Json]) -> str:
    """What --user accepts."""
    return users.get(user_id, {}).get("email") or user_id


def _state(assignment: Json) -> str:
    idle = assignment["status"] == "Active" and not assignment["inForce"]
    return "No access" if idle else str(assignment["status"])
