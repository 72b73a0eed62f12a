"""Draws a value for each parameter of an operation, by its name."""

from math import inf
from typing import NamedTuple

from tests.model.model import (
    ADMINISTRATOR,
    ALL_ROLES,
    DAY,
    KINDS,
    MANAGER_ROLE,
    OWN_ROLES,
    PEOPLE,
    PLACES,
    Policy,
)

_CHOICES = {
    "caller": [ADMINISTRATOR, "manager", "manager", *PEOPLE],
    "user": list(PEOPLE),
    "role": list(ALL_ROLES),
    "own_role": list(OWN_ROLES),
    "only_role": [None, None, "editor", MANAGER_ROLE],
    "permissions": [{"doc.edit"}, {"doc.read"}, {"doc.edit", "doc.read"}, set()],
    "scope": [(), (), *PLACES],
    "within": [(), (), ("G",), ("G", "P1")],
    "status": ["Active", "Active", "Blocked", "Blocked", "Invited", "Archived"],
    "comment": [None, "For the launch"],
    "term": [DAY, 2 * DAY, 3 * DAY],
    "shorter_term": [None, None, DAY, 2 * DAY],
    "max_term": [2 * DAY, 3 * DAY],
    "approvers": [None, [], ["deputy"], ["employee", "newcomer"]],
    "reviewers": [[], [], ["deputy"]],
    "if_unanswered": ["Keep", "Revoke"],
    "decision": ["Keep", "Revoke"],
    "item": range(20),
}
_DAYS_AHEAD = {
    "end": [inf, inf, 0, 1, 2, 3, 5],
    "start": [0, 1, 1, 2],
    "block_at": [inf, 0, 1, 2],
    "due": [0, 1, 1, 2],
}
_RECENT = 6


class Known(NamedTuple):
    """An argument that stands for a record."""

    kind: str
    number: int


def draw(names, model, random):
    """Half of the time the user, role and scope are those of a record, so that the two meet."""
    arguments = {name: _draw(name, model, random) for name in names}
    records = model.records[random.choice(["assignment", "eligibility"])][-_RECENT:]
    if records and "scope" in names and random.random() < 0.5:
        like = random.choice(records)
        arguments |= {"role": like.role, "scope": like.scope}
        if like.user and "team" not in names and "whom" not in names:
            arguments["user" if "user" in names else "caller"] = like.user
    return arguments


def _draw(name, model, random):
    if name in KINDS:
        return random.choice(_recent(model, name))
    if name in _DAYS_AHEAD:
        return model.now + random.choice(_DAYS_AHEAD[name]) * DAY
    if name == "whom":
        return random.choice([None, *random.sample(list(PEOPLE), 2), *_recent(model, "team")[-2:]])
    if name == "policy":
        return Policy(
            max_term=random.choice([inf, inf, inf, 2 * DAY]),
            comment_required=random.random() < 0.2,
            self_grant=random.random() < 0.6,
            conflicts_with=random.choice([[], ["editor"], ["viewer"]]),
        )
    return random.choice(_CHOICES[name])


def _recent(model, kind):
    return [Known(kind, each.number) for each in model.records[kind][-_RECENT:]]
