"""The lines for policies in the table of routes."""

from tests.policies.steps import set_policy
from tests.service.entries import BLIND, Call, Entry
from tests.service.steps import NO_ROLE, user_with
from tests.support.service import new_id


def _policy(company):
    return Call(company.add_role(new_id(), []), {"maxTerm": "P30D"})


def _violation(company):
    user = user_with(company, ["doc.edit"], projectId=company.p2)
    set_policy(company, user.role, maxTerm="P1D")
    return Call(query={"userId": user.id}, target=user.id)


ENTRIES = {
    "GET /api/v1/roles/{id}/policy": Entry(lambda c: Call(c.editor), 200, NO_ROLE, 200),
    "PUT /api/v1/roles/{id}/policy": Entry(_policy, other_company=NO_ROLE),
    "GET /api/v1/policy-violations": Entry(_violation, other_company=BLIND, narrower=BLIND),
}
