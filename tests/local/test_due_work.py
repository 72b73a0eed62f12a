"""The local stack runs the job of each minute promptly, and keeps mail in its folder."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from pin_identity.local.sample import COMPANY, MANAGER
from tests.support.stack import eventually


@pytest.mark.slow
def test_a_grant_starts_by_itself_and_a_decision_is_mailed(stack):
    email = f"{uuid4()}@example.com"
    with stack.caller(MANAGER, COMPANY) as manager:
        person = {"fullName": "Example Contractor", "email": email}
        user_id = manager.call("POST", "/companies/my/users/invitations", person)["userId"]
        role = {"code": str(uuid4()), "name": "Example", "permissions": ["doc.read"]}
        what = {
            "roleId": manager.call("POST", "/roles", role)["roleId"],
            "scopeType": "Organization",
        }
        terms = {"userId": user_id, "maxTerm": "PT1H", "approval": "Required"}
        manager.call("POST", "/eligibilities", what | terms)
        with stack.caller(user_id, COMPANY) as user:
            asked = user.call("POST", "/access-requests", what | {"term": "PT1H", "comment": "Why"})
        manager.call("POST", f"/access-requests/{asked['requestId']}/deny", {})

        start = {
            "userId": user_id,
            "startsAt": (datetime.now(UTC) + timedelta(seconds=3)).isoformat(),
        }
        scheduled = manager.call("POST", "/scheduled-grants", what | start)

        path = f"/scheduled-grants/{scheduled['scheduledGrantId']}"
        eventually(lambda: manager.call("GET", path)["status"] == "Started")
    eventually(lambda: any(email in each.read_text() for each in stack.data_dir.mail.glob("*.eml")))
