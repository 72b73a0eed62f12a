"""What the lists should show of each record, with the API's field names and the model's values."""


def views(model):
    return {
        kind: [view(model, each) for each in model.records[kind]] for kind, view in _VIEWS.items()
    }


def identity_of(view):
    """What tells an assignment from the others that the same step may have made."""
    return view["userId"], view["roleId"], view["scope"], view["teamGrantId"]


def _in_scope(model, record):
    return {"roleId": record.role, "scope": record.scope, "status": record.status_at(model.now)}


def _assignment(model, each):
    """When a team's new end counts as a version of a member's assignment is left open."""
    return ({} if each.team_grant else {"version": each.version}) | {
        "userId": each.user,
        "roleId": each.role,
        "scope": each.scope,
        "teamGrantId": each.team_grant and each.team_grant.number,
        "status": each.status,
        "expiresAt": each.end,
        "inForce": model.in_force(each),
    }


def _team(_, each):
    return {"status": each.status, "members": sorted(each.members)}


def _team_grant(model, each):
    return {
        "teamId": each.team.number,
        "roleId": each.role,
        "scope": each.scope,
        "expiresAt": each.end,
        "inForce": model.is_running(each),
    }


def _schedule(model, each):
    return _in_scope(model, each) | {
        "userId": each.user,
        "startsAt": each.start,
        "expiresAt": each.end,
        "sponsorUserId": each.sponsor,
        "assignmentId": each.assignment and each.assignment.number,
    }


def _eligibility(model, each):
    return _in_scope(model, each) | {
        "userId": each.user,
        "teamId": each.team and each.team.number,
        "expiresAt": each.end,
        "sponsorUserId": each.sponsor,
    }


def _request(model, each):
    given = each.assignment and each.assignment.number
    return _in_scope(model, each) | {"userId": each.user, "assignmentId": given}


def _review(_, each):
    items = {(i.kind, i.access.number): (i.decision, i.outcome) for i in each.items}
    return {"status": each.status, "dueAt": each.due, "items": items}


_VIEWS = {
    "assignment": _assignment,
    "team": _team,
    "team_grant": _team_grant,
    "schedule": _schedule,
    "eligibility": _eligibility,
    "request": _request,
    "review": _review,
}
