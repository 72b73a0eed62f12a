"""Assignments, and the users, roles and policies that they rest on."""

from math import inf

from tests.model.model import MANAGER_ROLE
from tests.model.operations import rules
from tests.model.operations.rules import (
    DELEGATION,
    FORBIDDEN,
    INVALID,
    NOT_ACTIVE,
    ROLE_ARCHIVED,
    USER_STATUS,
    Unspecified,
    keeping_a_manager,
    managing,
    refuse,
    unless,
)

_MOVES = {
    "Invited": {"Invited", "Active", "Blocked", "Archived"},
    "Active": {"Active", "Blocked", "Archived"},
    "Blocked": {"Blocked", "Active", "Archived"},
    "Archived": {"Archived"},
}


def grant(model, caller, user, role, scope, end, comment):
    _refuse_in_order(rules.grantable(model, caller, user, role, scope, end, comment, extends=False))
    model.note("makes a manager" if role == MANAGER_ROLE else "grants")
    rules.give(model, user, role, scope, end)


def revoke(model, caller, assignment):
    _refuse_in_order(managing(model, caller, assignment.scope))
    _take(model, caller, assignment)


def release(model, caller, assignment):
    refuse(
        unless(model.can_act(caller), FORBIDDEN),
        unless(assignment.user == caller, "IDENTITY_ASSIGNMENT_NOT_FOUND"),
    )
    _take(model, caller, assignment)


def change_term(model, caller, assignment, end, comment):
    user, role, scope = assignment.user, assignment.role, assignment.scope
    extends = end > assignment.end
    broken = [
        *managing(model, caller, scope),
        *unless(not assignment.team_grant, "IDENTITY_ASSIGNMENT_FROM_TEAM"),
        *unless(
            model.in_force(assignment) if extends else model.is_running(assignment), NOT_ACTIVE
        ),
        *unless(end > model.now, INVALID),
    ]
    if extends:
        broken += rules.grantable(model, caller, user, role, scope, end, comment, extends=True)
    _refuse_in_order(broken)
    if end != assignment.end:
        model.note("extends" if extends else "shortens")
        with keeping_a_manager(model, caller):
            assignment.change(end=end)


def expire(model):
    for each in model.find("assignment", status="Active"):
        has_moved = each.team_grant and each.team_grant.has_moved
        if each.end <= model.now:
            if has_moved:
                raise Unspecified  # It gives nothing, but the record of that may wait for fan-out.
            each.change(status="Expired")
            model.note("expires")


def set_status(model, caller, user, status):
    old = model.users[user]
    _refuse_in_order(
        managing(model, caller, ())
        + unless(status in _MOVES[old], USER_STATUS)
        + (
            rules.delegable(model, caller, (), inf)
            if (old, status) == ("Blocked", "Active")
            else []
        )
    )
    if model.block_at[user] <= model.now:
        raise Unspecified  # It races the job.
    model.note("unblocks" if old == "Blocked" and status == "Active" else status, status != old)
    with keeping_a_manager(model, caller):
        model.users[user] = status
        if status == "Archived":
            model.block_at[user] = inf
            rules.end_all_that_names(model, user=user)
            for team in model.records["team"]:
                team.members.discard(user)
            for each in model.find("assignment", user=user, status="Active"):
                each.change(status="Revoked")


def set_block(model, caller, user, block_at):
    """To put a block off is to give access, so it takes what unblocking takes."""
    old = model.block_at[user]
    if old <= model.now or not model.has_access(user):
        raise Unspecified
    refuse(
        managing(model, caller, ()),
        unless(block_at > model.now, INVALID),
        rules.delegable(model, caller, (), inf) if block_at > old else [],
        unless(not (model.strict and block_at > old and caller == user), DELEGATION),
    )
    model.note("puts it off" if block_at > old else "sets it", block_at != old)
    with keeping_a_manager(model, caller):
        model.block_at[user] = block_at


def block_leavers(model):
    for user, instant in model.block_at.items():
        if instant <= model.now:
            model.note("blocks a leaver", model.has_access(user))
            model.users[user], model.block_at[user] = "Blocked", inf


def edit_role(model, caller, own_role, permissions):
    _refuse_in_order(
        managing(model, caller, ())
        + unless(own_role not in model.archived_roles, ROLE_ARCHIVED)
        + rules.delegable(model, caller, (), inf)
    )
    model.note("edits", permissions != model.roles[own_role])
    model.roles[own_role] = permissions


def archive_role(model, caller, own_role):
    refuse(managing(model, caller, ()))
    rules.end_all_that_names(model, role=own_role)
    model.note("archives", own_role not in model.archived_roles)
    model.archived_roles.add(own_role)


def revoke_archived_roles(model):
    for each in model.find("assignment", status="Active"):
        if each.role in model.archived_roles:
            each.change(status="Revoked")
            model.note("revokes an archived role")


def set_policy(model, caller, role, policy):
    refuse(
        unless(model.manages_until(caller, (), inf), FORBIDDEN),
        unless(role not in model.archived_roles, ROLE_ARCHIVED),
        unless(role not in policy.conflicts_with, INVALID),
    )
    model.note("sets it", policy != model.policies[role])
    model.policies[role] = policy


def _take(model, caller, assignment):
    refuse(unless(assignment.status == "Active", NOT_ACTIVE))
    model.note("takes a member's share" if assignment.team_grant else "takes")
    with keeping_a_manager(model, caller):
        assignment.change(status="Revoked")


def _refuse_in_order(broken):
    """Where the order of the rules is part of the API, only the first broken one is an answer."""
    refuse(broken[:1])
