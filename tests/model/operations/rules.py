"""The rules that operations share. Each gives the error codes of those that are broken."""

from contextlib import contextmanager

from tests.model.model import ADMINISTRATOR, Assignment, overlap

FORBIDDEN, INVALID = "FORBIDDEN", "ValidationError"
DUPLICATE = "IDENTITY_ASSIGNMENT_DUPLICATE"
NOT_ACTIVE = "IDENTITY_ASSIGNMENT_NOT_ACTIVE"
USER_STATUS = "IDENTITY_USER_INVALID_STATUS_TRANSITION"
ROLE_ARCHIVED, TEAM_ARCHIVED = "IDENTITY_ROLE_ARCHIVED", "IDENTITY_TEAM_ARCHIVED"
DELEGATION = "IDENTITY_DELEGATION_EXCEEDED"


class Refused(Exception):
    """Its arguments are the codes of the broken rules, or for a policy the names of its fields.

    The operation may have changed the model by then, so that copy of it is thrown away.
    """


class Unspecified(Exception):
    """More than one outcome would be right, so no history takes this step."""


def unless(condition, *codes):
    return [] if condition else list(codes)


def refuse(*rules):
    if codes := [code for broken in rules for code in broken]:
        raise Refused(*codes)


def managing(model, caller, scope, hidden_as=None):
    """What a caller may not read can be answered as if it did not exist."""
    return unless(model.manages(caller, scope), FORBIDDEN, *filter(None, [hidden_as]))


def delegable(model, grantor, scope, end):
    return unless(not model.strict or model.manages_until(grantor, scope, end), DELEGATION)


def could_give(model, grantor, scope, end):
    return not (managing(model, grantor, scope) + delegable(model, grantor, scope, end))


def offerable(model, grantor, role, scope, end):
    """The rules of a grant that need no user."""
    return [
        *managing(model, grantor, scope),
        *unless(role not in model.archived_roles, ROLE_ARCHIVED),
        *unless(end > model.now, INVALID),
        *delegable(model, grantor, scope, end),
    ]


def within_policy(model, role, *, term, comment, to_oneself):
    policy = model.policies[role]
    return [
        *unless(term <= policy.max_term, "maxTerm"),
        *unless(comment or not policy.comment_required, "commentRequired"),
        *unless(policy.self_grant or not to_oneself, "selfGrant"),
    ]


def without_conflict(model, user, role, scope, *, at=None):
    rivals = (
        each
        for each in model.running("assignment", user=user)
        if each.role in model.policies[role].conflicts_with
        or role in model.policies[each.role].conflicts_with
    )
    at = model.now if at is None else at
    is_free = not any(overlap(each.scope, scope) and each.end > at for each in rivals)
    return unless(is_free, "conflictsWith")


def direct(model, user, role, scope):
    """The one Active assignment that no team gave, if there is one. It may be overdue."""
    same = {"user": user, "role": role, "scope": scope, "team_grant": None, "status": "Active"}
    return next(iter(model.find("assignment", **same)), None)


def grantable(model, grantor, user, role, scope, end, comment, *, extends, approved=False):
    """All the rules of a grant, in their order."""
    same = direct(model, user, role, scope)
    same = same if same and model.is_running(same) else None
    broken = [
        *managing(model, grantor, scope),
        *unless(model.has_access(user), USER_STATUS),
        *unless(role not in model.archived_roles, ROLE_ARCHIVED),
        *unless(extends or not same, DUPLICATE),
        *unless(end > model.now, INVALID),
        *delegable(model, grantor, scope, end),
    ]
    if same and same.end >= end:
        return broken  # It would give nothing, so no policy is asked.
    to_oneself = grantor == user and not approved
    return [
        *broken,
        *within_policy(model, role, term=end - model.now, comment=comment, to_oneself=to_oneself),
        *without_conflict(model, user, role, scope),
    ]


def give(model, user, role, scope, end):
    """If the user has the same assignment, the later end stands."""
    same = direct(model, user, role, scope)
    if same and model.is_running(same):
        model.note("extends" if end > same.end else "leaves a later end")
        if end > same.end:
            same.change(end=end)
        return same
    if same:
        model.note("replaces an overdue one")
        same.change(status="Expired")
    return model.add("assignment", Assignment(user=user, role=role, scope=scope, end=end))


@contextmanager
def keeping_a_manager(model, caller):
    before = model.management()
    yield
    refuse(unless(caller == ADMINISTRATOR or model.management() >= before, "IDENTITY_LAST_MANAGER"))


def end_all_that_names(model, **gone):
    """What goes, goes whole. Assignments and memberships are left to the caller."""
    (field,) = gone
    kinds = {
        "user": ["schedule", "eligibility", "request"],
        "role": ["team_grant", "schedule", "eligibility", "request"],
        "team": ["team_grant", "eligibility"],
    }
    for kind in kinds[field]:
        for each in model.find(kind, **gone):
            if each.status_at(model.now) in ("Active", "Scheduled", "Pending"):
                each.status = "Revoked" if each.status == "Active" else "Cancelled"
                model.note("ends what names it")
