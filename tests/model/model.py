"""One company's state, and who has what in it. The model imports nothing from the service.

Time is a whole number of microseconds, and what is permanent ends at infinity. A place is a path
below the company: `()`, `("G",)`, `("G", "P1")`. So a scope covers the places that begin with it.
"""

from dataclasses import dataclass, field
from math import inf

DAY = 86_400_000_000
ADMINISTRATOR = "administrator"
MANAGE, READ = "identity.role-assignments.manage", "identity.role-assignments.read"
ROLES, USERS = "identity.roles.manage", "identity.users.manage"
# Only this role has any of the four, so whoever has one of them has all.
MANAGER_ROLE = "developer-manager"

PEOPLE = {"manager": "Active", "employee": "Active", "deputy": "Active", "newcomer": "Invited"}
OWN_ROLES = {"editor": {"doc.edit"}, "viewer": {"doc.read"}}
ALL_ROLES = OWN_ROLES | {MANAGER_ROLE: {MANAGE, READ, ROLES, USERS}}
PLACES = [(), ("G",), ("G", "P1"), ("G", "P2"), (None, "P3")]
KINDS = ["assignment", "team", "team_grant", "schedule", "eligibility", "request", "review"]


@dataclass(eq=False, kw_only=True)
class Record:
    """It is known by its kind, and by its place in the list of that kind."""

    number: int = 0
    status: str = "Active"


@dataclass(eq=False, kw_only=True)
class RoleInScope(Record):
    role: str
    scope: tuple
    end: float


@dataclass(eq=False, kw_only=True)
class Assignment(RoleInScope):
    user: str
    team_grant: RoleInScope | None = None
    version: int = 1

    def change(self, **fields):
        vars(self).update(fields, version=self.version + 1)


@dataclass
class Policy:
    max_term: float = inf
    comment_required: bool = False
    self_grant: bool = True
    conflicts_with: list = field(default_factory=list)


class Model:
    def __init__(self, *, strict):
        self.now = 0
        self.strict = strict
        self.users, self.block_at = dict(PEOPLE), dict.fromkeys(PEOPLE, inf)
        self.roles, self.archived_roles = dict(ALL_ROLES), set()
        self.policies = {role: Policy() for role in ALL_ROLES}
        self.records = {kind: [] for kind in KINDS}
        self.notes = set()
        """What the last step did. It has no notes if it changed nothing."""
        self.add("assignment", Assignment(user="manager", role=MANAGER_ROLE, scope=(), end=inf))

    def add(self, kind, record):
        record.number = len(self.records[kind])
        self.records[kind].append(record)
        return record

    def find(self, kind, **wanted):
        return [
            each
            for each in self.records[kind]
            if all(getattr(each, name) == value for name, value in wanted.items())
        ]

    def note(self, remark, condition=True):
        if condition:
            self.notes.add(remark)

    def has_access(self, user):
        return user == ADMINISTRATOR or self.users[user] in ("Invited", "Active")

    def can_act(self, user):
        """A leaver is refused from their date on. Lists and caches wait for the job."""
        return self.has_access(user) and self.block_at.get(user, inf) > self.now

    def is_running(self, record):
        """Whether an assignment, a team's grant or an eligibility has not ended."""
        team_grant = getattr(record, "team_grant", None)
        return (
            record.status == "Active"
            and record.end > self.now
            and record.role not in self.archived_roles
            and (team_grant is None or self.is_running(team_grant))
        )

    def running(self, kind, **wanted):
        return [each for each in self.find(kind, **wanted) if self.is_running(each)]

    def in_force(self, assignment):
        return self.is_running(assignment) and self.has_access(assignment.user)

    def giving(self, user, permission, place):
        return [
            each
            for each in self.records["assignment"]
            if each.user == user
            and permission in self.roles[each.role]
            and covers(each.scope, place)
            and self.in_force(each)
        ]

    def until(self, user, permission, place):
        """When this access ends, or `None` if there is none."""
        if user == ADMINISTRATOR:
            return inf
        return max((each.end for each in self.giving(user, permission, place)), default=None)

    def manages(self, user, place):
        return self.can_act(user) and self.until(user, MANAGE, place) is not None

    def manages_until(self, user, place, end):
        last = min(self.until(user, MANAGE, place) or 0, self.block_at.get(user, inf))
        return self.manages(user, place) and last >= end

    def management(self):
        """2 if an Active user manages the company for good, 1 if only an Invited one does, or 0."""
        lasting = self.running("assignment", role=MANAGER_ROLE, scope=(), end=inf, team_grant=None)
        statuses = [self.users[each.user] for each in lasting if self.block_at[each.user] == inf]
        return 2 if "Active" in statuses else int("Invited" in statuses)


def covers(scope, place):
    return place[: len(scope)] == scope


def overlap(scope, other):
    return covers(scope, other) or covers(other, scope)
