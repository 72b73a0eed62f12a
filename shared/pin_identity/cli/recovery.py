"""The work of `recover`: running its steps in the function, and saving the lost grants."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rich.progress import Progress

from pin_identity.cli.invoke import Invoke
from pin_identity.sheets.writing import check_destination, local_delimiter, write_sheet

Json = dict[str, Any]

# `import assignments` reads these.
_COLUMNS = [
    "companyId",
    "userId",
    "fullName",
    "roleCode",
    "scopeType",
    "projectGroupId",
    "projectId",
    "expiresAt",
    "comment",
]
_COMMENT = "Granted again after a restore"


def recover(call: Invoke, bar: Progress, *, dry_run: bool, lost_grants: Path | None) -> Json:
    """Without `lost_grants`, a real recovery names a file itself: nothing else remembers them."""
    path = lost_grants or Path(f"lost-grants-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.csv")
    check_destination(path)
    survey = call({"command": "recover-begin", "dryRun": dry_run})

    def step(name: str, **arguments: object) -> Json:
        return call({"command": f"recover-{name}", "recoveryId": survey["recoveryId"], **arguments})

    task = bar.add_task("Reading the topic", total=None)
    page, unreadable = {"offsets": survey["offsets"], "done": False}, 0
    while not page["done"]:
        page = step("read", offsets=page["offsets"])
        unreadable += page["unreadable"]
        bar.advance(task, page["records"])

    task = bar.add_task("Judging users", total=None)
    while not (page := step("apply", lastMarkAt=survey["lastMarkAt"]))["done"]:
        bar.advance(task, page["users"])

    users, cursor = [], None
    while (page := step("report", cursor=cursor))["users"]:
        users += page["users"]
        cursor = page["nextCursor"]

    doubts, cursor = [], None
    while (page := step("look-over", lastMarkAt=survey["lastMarkAt"], cursor=cursor))["items"]:
        doubts += page["items"]
        cursor = page["nextCursor"]

    # The file is written first, because the last step makes the database forget the findings.
    rows = [row for user in users for row in _rows(user)]
    is_written = bool(lost_grants or (rows and not dry_run)) and _write(path, rows)
    summary = step("finish", vouchedUntil=survey["vouchedUntil"])
    return {
        "dryRun": dry_run,
        "lostMarks": survey["lostMarks"],
        "vouchedUntil": survey["vouchedUntil"],
        "behind": survey["behind"],
        **summary,
        "unreadableRecords": unreadable,
        "users": sorted(users, key=lambda user: user["fullName"] or ""),
        "lookOver": _to_look_over(doubts, users, summary["teamGrants"]),
        "lostGrants": len(rows),
        "lostGrantsFile": str(path) if is_written else None,
    }


def _to_look_over(doubts: list[Json], users: list[Json], team_grants: list[Json]) -> list[Json]:
    """The likeliest first. A dry run still finds in the database what a real run would end."""
    plans = (plan for user in users for plan in user["endedPlans"])
    ended = {plan["id"] for plan in plans if plan["kind"] != "TeamGrant"}
    ended |= {each["teamGrantId"] for each in team_grants if not each["shortenedTo"]}
    return sorted(
        (each for each in doubts if each["id"] not in ended),
        key=lambda each: (not each["isLikely"], each["companyId"], each["kind"]),
    )


def _write(path: Path, rows: list[list[str]]) -> bool:
    """Running a finished recovery again finds nothing, and must not empty the first run's file."""
    if not rows and path.exists():
        return False
    write_sheet(path, _COLUMNS, rows, delimiter=local_delimiter())
    return True


def _rows(user: Json) -> Iterator[list[str]]:
    for grant in user["lostGrants"]:
        cells = user | grant | grant["scopeIds"] | {"comment": _COMMENT}
        yield [cells[column] or "" for column in _COLUMNS]
