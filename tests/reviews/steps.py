"""What the tests of reviews do again and again."""

from datetime import UTC, datetime, timedelta

from pin_identity.domain.times import format_instant
from tests.service.steps import listed
from tests.support.service import new_id

NO_REVIEW = (404, "IDENTITY_REVIEW_NOT_FOUND")
NO_ITEM = (404, "IDENTITY_REVIEW_ITEM_NOT_FOUND")
NOT_OPEN = (409, "IDENTITY_REVIEW_NOT_OPEN")
LAST_MANAGER = (409, "IDENTITY_LAST_MANAGER")
TOO_MANY = (409, "IDENTITY_LIMIT_REACHED")


def terms(**fields):
    """The body that opens a review."""
    due_at = format_instant(datetime.now(UTC) + timedelta(days=14))
    return {"name": "First quarter", "dueAt": due_at, "ifUnanswered": "Keep"} | fields


def open_review(caller, **fields):
    return caller.post("/access-reviews", terms(**fields))


def path(review, rest=""):
    return f"/access-reviews/{review['reviewId']}{rest}"


def reread(caller, review):
    return caller.get(path(review))


def items(caller, review, **filters):
    return listed(caller, path(review, "/items"), **filters)


def item_of(caller, review, access):
    """The item of this assignment or eligibility."""
    name = "assignmentId" if "assignmentId" in access else "eligibilityId"
    (found,) = (item for item in items(caller, review) if item[name] == access[name])
    return found


def decide(caller, review, decision, *decided, **fields):
    decisions = [{"itemId": item["itemId"], "decision": decision} | fields for item in decided]
    return caller.post(path(review, "/decisions"), {"decisions": decisions})


def mark(caller, review, decision, *access):
    """Decide on the items of these assignments or eligibilities."""
    return decide(
        caller, review, decision, *(item_of(caller, review, each) for each in access)
    ).ok()


def close(caller, review, **body):
    return caller.post(path(review, "/close"), body)


def let_fall_due(service, review):
    """Put its dueAt into the past, as time would, and leave it for the job."""
    sql = "UPDATE identity.access_reviews SET due_at = clock_timestamp() WHERE review_id = %s"
    service.sql(sql, review["reviewId"])


def status_of(service, assignment):
    sql = "SELECT status FROM identity.role_assignments WHERE assignment_id = %s"
    return service.sql(sql, assignment["assignmentId"])[0]["status"]


def team_of_editors(company, *members):
    """The id of a team "Sales", through which these users hold `editor`."""
    team = company.manager.post("/teams", {"name": "Sales"}).ok()["teamId"]
    grant = {"teamId": team, "roleId": company.editor, "scopeType": "Organization"}
    company.manager.post("/team-grants", grant, key=new_id()).ok()
    for user in members:
        company.manager.post(f"/teams/{team}/members", {"userId": user.id}, key=new_id()).ok()
    return team
