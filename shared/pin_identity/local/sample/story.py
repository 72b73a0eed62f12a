"""Reading the sample company's tables. Each row is one step: when, by whom, and what was done.

`day`, `start` and `until` count days from today, so the story is as fresh on any day. `until` can
also be `Friday`, the next one. People are named by the part of their address before `@example.com`.
A later row for the same person or role changes them.
"""

import calendar
import csv
from datetime import date, datetime, time, timedelta
from importlib.resources import files
from typing import Literal
from uuid import UUID, uuid5

from pydantic import BaseModel, ConfigDict

from pin_identity.domain.directory import UserStatus
from pin_identity.domain.eligibilities import Approval
from pin_identity.domain.reviews import Verdict
from pin_identity.domain.scopes import ScopeType
from pin_identity.local.sample import COMPANY

_TIMES_OF_DAY = {"start": time(9), "until": time(18)}


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at: datetime
    by: str


class ScopeStep(Step):
    name: str
    type: ScopeType
    group: str | None = None
    id: UUID | None = None


class PersonStep(Step):
    user: str
    name: str
    status: UserStatus
    id: UUID | None = None


class RoleStep(Step):
    code: str
    name: str
    permissions: str


class AssignmentStep(Step):
    action: Literal["grant", "extend", "revoke"]
    user: str
    role: str
    scope: str | None = None
    until: datetime | None = None
    comment: str | None = None


class TeamStep(Step):
    action: Literal["create", "add", "remove"]
    team: str
    user: str | None = None


class TeamGrantStep(Step):
    team: str
    role: str
    scope: str | None = None
    until: datetime | None = None
    comment: str


class ScheduleStep(Step):
    user: str
    role: str
    scope: str | None = None
    start: datetime
    until: datetime | None = None
    comment: str


class LeaverStep(Step):
    user: str
    until: datetime


class PolicyStep(Step):
    role: str
    max_term: timedelta | None = None
    comment_required: bool
    self_grant: bool
    conflicts_with: str = ""


class EligibilityStep(Step):
    user: str | None = None
    team: str | None = None
    role: str
    scope: str | None = None
    max_term: timedelta
    approval: Approval
    comment: str


class RequestStep(Step):
    """An answer is to the user's latest request."""

    action: Literal["ask", "approve", "deny"]
    user: str
    role: str | None = None
    scope: str | None = None
    term: timedelta | None = None
    until: datetime | None = None
    comment: str


class ReviewStep(Step):
    action: Literal["open", "close"]
    name: str
    role: str | None = None
    scope: str | None = None
    until: datetime | None = None


class DecisionStep(Step):
    review: str
    user: str
    decision: Verdict
    comment: str | None = None


_TABLES: dict[str, type[Step]] = {
    "scopes.csv": ScopeStep,
    "people.csv": PersonStep,
    "roles.csv": RoleStep,
    "assignments.csv": AssignmentStep,
    "teams.csv": TeamStep,
    "team_grants.csv": TeamGrantStep,
    "scheduled.csv": ScheduleStep,
    "leavers.csv": LeaverStep,
    "policies.csv": PolicyStep,
    "eligibilities.csv": EligibilityStep,
    "requests.csv": RequestStep,
    "reviews.csv": ReviewStep,
    "decisions.csv": DecisionStep,
}


def read(today: date) -> list[Step]:
    """All the steps, oldest first. Their times of day are in this computer's zone."""
    steps = []
    for name, kind in _TABLES.items():
        text = (files(__package__) / name).read_text(encoding="utf-8")
        for row in csv.DictReader(text.splitlines()):
            at = _instant(today, row.pop("day"), time.fromisoformat(row.pop("time")))
            cells: dict[str, object] = {column: cell for column, cell in row.items() if cell}
            for column, time_of_day in _TIMES_OF_DAY.items():
                if day := row.get(column):
                    cells[column] = _instant(today, day, time_of_day)
            steps.append(kind.model_validate({"at": at, **cells}))
    return sorted(steps, key=lambda step: step.at)


def first_day(steps: list[Step]) -> list[Step]:
    """The manager, the seller, the role `sales`, and one group with two projects."""
    return [step for step in steps if step.at.date() == steps[0].at.date()]


def id_for(name: str) -> UUID:
    """The id of a project or a person whose row gives none. It is the same in every stack."""
    return uuid5(UUID(COMPANY), name)


def _instant(today: date, day: str, time_of_day: time) -> datetime:
    days = (calendar.FRIDAY - today.weekday() - 1) % 7 + 1 if day == "Friday" else int(day)
    return datetime.combine(today + timedelta(days=days), time_of_day).astimezone()
