"""A company with one of everything, and each page's address and form filled in for it."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from pin_identity.console.pages import every_page
from pin_identity.console.settings import ROOT
from tests.console.named_places import name_places
from tests.requests.steps import allow, ask
from tests.reviews.steps import items, open_review
from tests.schedules.steps import edit_user, schedule
from tests.scim.provider import new_token
from tests.service.steps import finish_fan_out
from tests.teams.steps import grant, new_team

MARKUP = "\"'><blink>Anna</blink>"


class Sample(NamedTuple):
    # As it is declared, such as "/teams/{team_id:uuid}/add".
    route: str
    is_form: bool
    address: str
    # What would make its form write. It has other forms' fields too, which a page passes over.
    fields: dict

    def sent(self, **changes):
        return urlencode(self.fields | changes, doseq=True)


def samples(company, approver):
    """Whatever is one's own is the manager's, except that `approver` reviews and approves."""
    name_places(company)
    manager, service = company.manager, company.service
    user, role = company.add_user(fullName=MARKUP), company.editor
    manager.patch(f"/roles/{role}", {"name": MARKUP}).ok()
    there = {"projectId": company.p1, "comment": MARKUP}
    held = manager.grant(user, role, **there, expiresAt=service.instant(days=1)).ok()
    own = manager.grant(manager, role, projectId=company.p2).ok()
    scheduled = schedule(manager, user, role, projectId=company.p2).ok()
    of_team = grant(manager, new_team(company, user, name=MARKUP), role, **there).ok()
    finish_fan_out(service)
    offer = allow(manager, role, **there, approverUserIds=[approver.id]).ok()
    asked, own_asked = (ask(each, role, **there).ok() for each in (company.employee, manager))
    review = open_review(manager, name=MARKUP, reviewerUserIds=[approver.id]).ok()
    edit_user(manager, user, blockAt=service.instant(days=9)).ok()

    # The first that a route starts with gives the id in its path.
    ids = {
        "/access/scheduled": scheduled["scheduledGrantId"],
        "/access": held["assignmentId"],
        "/eligibilities": offer["eligibilityId"],
        "/my-access": own["assignmentId"],
        "/people": user.id,
        "/pick": "places",
        "/projects": company.p1,
        "/requests/{id:uuid}/withdraw": own_asked["requestId"],
        "/requests": asked["requestId"],
        "/reviews": review["reviewId"],
        "/roles": role,
        "/scim-tokens": new_token(manager, MARKUP)["tokenId"],
        "/teams/access": of_team["teamGrantId"],
        "/teams": of_team["teamId"],
    }
    soon = datetime.now(UTC) + timedelta(days=3)
    usual = {
        "key": "a key",
        "step": "confirm",
        "at": int(datetime.now(UTC).timestamp()),
        "user_id": user.id,
        "role_id": role,
        "place_id": company.p1,
        "comment": MARKUP,
        "name": MARKUP,
        "full_name": "Anna",
        "code": "new",
        "permissions": "doc.edit",
        "start": "now",
        "end": "8h",
        "term": "other",
        "term_number": 1,
        "term_unit": "hours",
        "who": "user",
        "approval": "Required",
        "when": "now",
        "sure": "yes",
        "due": soon.date(),
        "if_unanswered": "Keep",
        "verdict": "Keep",
        "shown": 0,
        "count_from": "now",
        "move": f"{held['assignmentId']} {soon.isoformat()}",
        "eligibility_id": offer["eligibilityId"],
        "shown_end": soon.isoformat(),
        "shown_at": soon.isoformat(),
    }
    ticked = {
        "/access": held["assignmentId"],
        "/requests": asked["requestId"],
        "/reviews": items(manager, review, search="Anna")[0]["itemId"],
    }

    def first(table, route):
        return next((value for start, value in table.items() if route.startswith(start)), "")

    def sample(page):
        parts = (first(ids, page.path) if "{" in part else part for part in page.path.split("/"))
        fields = usual | {"id": first(ticked, page.path)}
        return Sample(page.path, "POST" in page.methods, ROOT + "/".join(parts), fields)

    return [sample(page) for page in every_page()]
