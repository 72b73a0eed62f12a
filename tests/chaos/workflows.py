"""What the writers do with eligibilities, requests and reviews."""

from contextlib import suppress

import psycopg

from tests.chaos.recent import Recent
from tests.chaos.terms import SHORT_TERM, later, soon

_KINDS = {"approve": "approve", "deny": "deny", "cancel": "cancel request"}


class Workflows:
    def __init__(self, company, system, client, teams):
        self._company, self._system, self._client, self._teams = company, system, client, teams
        self._eligibilities, self._requests = Recent(), Recent()
        self._approved, self._reviews = Recent(), Recent()
        self.weights = {
            self._make_eligible: 35,
            self._change_eligibility: 20,
            self._ask: 130,
            self._decide_request: 30,
            self._decide_request_twice: 35,
            self._let_lapse: 12,
            self._release: 15,
            self._open_review: 15,
            self._decide_items: 35,
            self._close_review: 10,
        }

    def _make_eligible(self, random):
        company = self._company
        approver = random.choice(company.members)
        whom = random.choice([{}, {}, {"teamId": random.choice(self._teams)}])
        how = random.choice(
            [{"approval": "None"}, *[{"approval": "Required", "approverUserIds": [approver]}] * 2]
        )
        what = company.role_in_scope(random)
        body = what | whom | how | {"maxTerm": "P1D"}
        reply = company.request(random, "make eligible", "POST", "/eligibilities", body)
        self._eligibilities.add(reply.json.get("eligibilityId"), what)

    def _change_eligibility(self, random):
        if id_ := self._eligibilities.pick(random):
            verb = random.choice(["adopt", "adopt", "revoke"])
            path = f"/eligibilities/{id_}/{verb}"
            reply = self._company.request(random, f"{verb} eligibility", "POST", path)
            self._eligibilities.forget(id_, if_=reply.status == 409 or verb == "revoke")

    def _ask(self, random):
        if what := self._eligibilities.details(self._eligibilities.pick(random) or None):
            company, term = self._company, random.choice(["PT1S", "PT3S", "P1D"])
            request = "ask", "POST", "/access-requests", what | {"term": term, "comment": "Sample"}
            self._note(company.request(random, *request, by=random.choice(company.members)))

    def _decide_request(self, random):
        if (id_ := self._requests.pick(random)) and (request := self._requests.details(id_)):
            verb = random.choice(["approve", "approve", "deny", "cancel"])
            without_a_right = (
                [request["userId"]] if verb == "cancel" else request["approverUserIds"]
            )
            by = random.choice([None, *without_a_right])
            self._requests.forget(id_)
            self._note(self._company.request(random, *_deciding(id_, verb), by=by))

    def _decide_request_twice(self, random):
        """At the same moment. At most one can succeed."""
        if id_ := self._requests.pick(random):
            self._requests.forget(id_)
            # An approval takes longer to reach its lock, so it seldom meets a denial there.
            verbs = random.choice([["approve", "approve"], ["approve", "deny"], ["deny", "cancel"]])
            for reply in self._company.race(random, *[_deciding(id_, verb) for verb in verbs]):
                self._note(reply)

    def _let_lapse(self, random):
        """Its three days are cut to a moment. Writers may go on trying to decide it."""
        if id_ := self._requests.pick(random):
            self._requests.forget(id_, if_=random.random() < 0.5)
            with suppress(psycopg.OperationalError):
                self._system.sql(f"""UPDATE identity.access_requests
                    SET lapses_at = now() + interval '{SHORT_TERM * random.random() / 3}'
                    WHERE request_id = '{id_}' AND status = 'Pending' AND lapses_at > now()""")

    def _release(self, random):
        if (id_ := self._approved.pick(random)) and (user := self._approved.details(id_)):
            self._approved.forget(id_)
            path = f"/me/role-assignments/{id_}/release"
            self._company.request(random, "release", "POST", path, by=user)

    def _open_review(self, random):
        """Of one role, so that it leaves the bystanders alone. That may be the managers'."""
        company = self._company
        body = {
            "name": "Sample review",
            "roleId": random.choice([*company.roles, company.manager_role]),
            "dueAt": random.choice([soon(random), later()]),
            "ifUnanswered": random.choice(["Keep", "Revoke"]),
        }
        reply = company.request(random, "open review", "POST", "/access-reviews", body)
        self._reviews.add(reply.json.get("reviewId"))

    def _decide_items(self, random):
        if not (id_ := self._reviews.pick(random)):
            return
        path = f"/access-reviews/{id_}"
        if items := self._client.read(self._company.id, f"{path}/items").json.get("items"):
            decisions = [
                {"itemId": item["itemId"], "decision": random.choice(["Keep", "Revoke"])}
                for item in random.sample(items, min(2, len(items)))
            ]
            body = {"decisions": decisions}
            reply = self._company.request(random, "decide", "POST", f"{path}/decisions", body)
            self._reviews.forget(id_, if_=reply.status == 409)

    def _close_review(self, random):
        if id_ := self._reviews.pick(random):
            self._reviews.forget(id_)
            self._company.request(random, "close review", "POST", f"/access-reviews/{id_}/close")

    def _note(self, reply):
        if reply.json.get("status") == "Pending":
            self._requests.add(reply["requestId"], reply.json)
        elif reply.json.get("status") == "Approved":
            self._approved.add(reply["assignmentId"], reply["userId"])


def _deciding(request_id, verb):
    return _KINDS[verb], "POST", f"/access-requests/{request_id}/{verb}"
