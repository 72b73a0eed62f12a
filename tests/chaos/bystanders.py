"""Users whom no writer touches, and from whom a fault takes access at its worst moment.

The writers change their own users so often that the next snapshot soon hides a missing one.
"""

from datetime import timedelta

from tests.chaos.client import now
from tests.support.service import new_id


class Bystanders:
    """Each has one assignment, and will lose access in a different way."""

    def __init__(self, write, add_user, permissions):
        self._write, self._permissions = write, permissions
        lasting, self._narrowed_role, self._archived_role = (self._add_role() for _ in range(3))
        self._revoked, self._shortened, self._blocked, *holders = grants = [
            self._grant(add_user(), role)
            for role in (lasting, lasting, lasting, self._narrowed_role, self._archived_role)
        ]
        self._team = self._write("create team", "POST", "/teams", {"name": new_id()}).ok()["teamId"]
        body = {"teamId": self._team, "roleId": lasting, "scopeType": "Organization"}
        self._team_grant = self._write("grant to team", "POST", "/team-grants", body).ok()
        member, self._leaver = add_user(), add_user()
        for user in member, self._leaver:
            self._write("join", "POST", f"/teams/{self._team}/members", {"userId": user}).ok()
        self.users = [*(grant["userId"] for grant in grants), member, self._leaver]
        self.role_holders = [*(grant["userId"] for grant in holders), member]
        """Those whose snapshots must come from fan-out."""

    def take_access_away(self):
        narrower = {"permissions": self._permissions[:1]}
        self._write("edit role", "PATCH", f"/roles/{self._narrowed_role}", narrower).ok()
        self._write("archive role", "POST", f"/roles/{self._archived_role}/archive").ok()
        self._write("revoke", "POST", f"{_path(self._revoked)}/revoke").ok()
        leaving = {"userId": self._leaver}
        self._write("leave", "POST", f"/teams/{self._team}/members/remove", leaving).ok()
        team_grant = f"/team-grants/{self._team_grant['teamGrantId']}"
        self._write("revoke from team", "POST", f"{team_grant}/revoke").ok()
        user = f"/companies/my/users/{self._blocked['userId']}"
        self._write("set status", "PATCH", user, {"status": "Blocked"}).ok()
        # This one is refused if an outage delays it past the end that it asks for.
        end = (now() + timedelta(seconds=2)).isoformat()
        self._write("change term", "PATCH", _path(self._shortened), {"expiresAt": end})

    def _add_role(self):
        body = {"code": new_id(), "name": "Example", "permissions": self._permissions}
        return self._write("create role", "POST", "/roles", body).ok()["roleId"]

    def _grant(self, user, role):
        body = {"userId": user, "roleId": role, "scopeType": "Organization"}
        return self._write("grant", "POST", "/role-assignments", body).ok()


def _path(grant):
    return f"/role-assignments/{grant['assignmentId']}"
