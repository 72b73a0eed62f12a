"""What the tests of policies do again and again."""

VIOLATION = (409, "IDENTITY_POLICY_VIOLATION")


def set_policy(company, role, **rules):
    return company.manager.put(f"/roles/{role}/policy", rules).ok()


def broken_rule(reply):
    """The rule that refused the request, or `None` if it succeeded."""
    if reply.status < 300:
        return None
    assert reply.outcome == VIOLATION, reply.json
    return reply["rule"]
