"""An erasure reaches the comments of schedules, teams, requests and reviews, and the inbox."""

from tests.compatibility.dump import dump
from tests.requests.steps import in_scope, reread
from tests.reviews.steps import item_of, open_review, path
from tests.schedules.steps import schedule
from tests.service.steps import editor_of, set_status
from tests.support.service import new_id
from tests.teams import steps as teams

NAME, EMAIL = "Nina Example-Leaver", "nina.leaver@example.com"


def comment_everywhere(company, user, text):
    """Each write has a key, so its reply is stored. Returns the request, and how to repeat it."""
    manager, role = company.manager, company.add_role(new_id(), [])

    def post(caller, to, key=None, **body):
        return caller.post(to, body | {"comment": text}, key=key or new_id()).ok()

    schedule(manager, user, role, comment=text).ok()
    terms = in_scope(role, {"userId": user.id, "maxTerm": "PT8H", "approval": "Required"})
    post(manager, "/eligibilities", **terms)
    asked = post(user, "/access-requests", **in_scope(role, {"term": "PT1H"}))
    approval = (manager, f"/access-requests/{asked['requestId']}/approve", new_id())
    approved = post(*approval)
    review = open_review(manager, roleId=role).ok()
    item = item_of(manager, review, approved)
    decision = {"itemId": item["itemId"], "decision": "Keep", "comment": text}
    manager.post(path(review, "/decisions"), {"decisions": [decision]}, key=new_id()).ok()
    return approved, lambda: post(*approval)


def test_after_an_erasure_no_workflow_holds_the_persons_details_or_comments(service, company):
    manager, leaver = company.manager, company.add_user(fullName=NAME, email=EMAIL)
    colleague, namesake = editor_of(company), company.add_user(fullName=NAME)
    own, repeat_own = comment_everywhere(company, leaver, "Back from sick leave")
    other, repeat_other = comment_everywhere(company, colleague, f"Cover for {EMAIL.upper()}")
    kept, _ = comment_everywhere(company, namesake, f"{NAME} joins")
    team_grant = in_scope(
        company.editor, {"teamId": teams.new_team(company), "comment": f"Ask {EMAIL}"}
    )
    manager.post("/team-grants", team_grant, key=new_id()).ok()
    inbox = ("SELECT 1 FROM identity.notices WHERE recipient_id = %s", leaver.id)
    set_status(manager, leaver, "Archived").ok()
    assert service.sql(*inbox)

    manager.post(f"/companies/my/users/{leaver.id}/erase").ok()

    stored = dump(service.owner_url).casefold()
    assert [secret for secret in (EMAIL, "sick leave") if secret in stored] == []
    assert not service.sql(*inbox)
    erased = {"fullName": "Erased user", "comment": None, "decisionComment": None}
    assert repeat_own() == own | erased
    replaced = dict.fromkeys(("comment", "decisionComment"), "Cover for (erased)")
    assert repeat_other() == other | replaced
    assert reread(manager, other).ok().items() >= replaced.items()
    assert reread(manager, kept)["comment"] == f"{NAME} joins"
