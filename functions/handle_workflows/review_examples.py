"""A review and its item, for the examples in the OpenAPI document."""

from typing import Any

from pin_identity.runtime.http import examples

_REVIEW_ID = "f1000000-0000-4000-8000-000000000001"
_ITEM_ID = "f2000000-0000-4000-8000-000000000001"
_SCOPE = {
    "scopeType": "Project",
    "scopeOrganizationId": examples.COMPANY,
    "scopeProjectGroupId": None,
    "scopeProjectId": examples.PROJECT,
}
_TERMS = {"name": "First quarter", "dueAt": examples.END, "ifUnanswered": "Keep"}

NEW_REVIEW = _TERMS | {"projectId": examples.PROJECT}
DECISIONS = {"decisions": [{"itemId": _ITEM_ID, "decision": "Revoke", "comment": "Has moved on"}]}
REVIEW: dict[str, Any] = {
    "reviewId": _REVIEW_ID,
    **_TERMS,
    "status": "Open",
    "reviewerUserIds": [],
    "roleId": None,
    "roleCode": None,
    **_SCOPE,
    "progress": {"items": 3, "keep": 1, "revoke": 1, "undecided": 1},
    "unplaced": 0,
    "openedAt": examples.START,
    "openedByUserId": examples.MANAGER,
    **dict.fromkeys(["closedAt", "closedByUserId", "completedAt", "outcomes"]),
}
CLOSED_REVIEW = REVIEW | {
    "status": "Closed",
    "closedAt": examples.END,
    "closedByUserId": examples.MANAGER,
    "completedAt": examples.END,
    "outcomes": {"kept": 1, "revoked": 1, "spared": 0, "alreadyEnded": 0, "unanswered": 1},
}
ITEM: dict[str, Any] = {
    "itemId": _ITEM_ID,
    "reviewId": _REVIEW_ID,
    "assignmentId": examples.ASSIGNMENT,
    "userId": examples.USER,
    "fullName": "Example User",
    "email": "user@example.com",
    "userStatus": "Active",
    "roleId": examples.ROLE,
    "roleCode": "sales",
    "roleName": "Sales",
    "permissions": [examples.PERMISSION],
    **_SCOPE,
    "scopeName": "Example Towers",
    "grantedAt": examples.START,
    "grantedByUserId": examples.MANAGER,
    "grantedByName": "Example Manager",
    "grantComment": "For the launch",
    "hasEnded": False,
    "mayDecide": True,
    **dict.fromkeys(["eligibilityId", "teamId", "teamName", "expiresAt", "maxTerm", "approval"]),
    **dict.fromkeys(["revokedAt", "decision", "comment", "outcome"]),
    **dict.fromkeys(["decidedByUserId", "decidedByName", "decidedAt"]),
    "otherDecisions": [],
}
