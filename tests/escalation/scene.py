"""A manager who wants `vault.open` for longer than they will manage, and the people around them."""

from datetime import timedelta

from tests.service.steps import MANAGER_ROLE, listed
from tests.support.service import new_id

PRIZE = "vault.open"


class Scene:
    """Each way has a scene of its own, in a company that it shares with the others.

    `boss` is the company's permanent manager, whose steps must succeed. The steps of `manager`
    and `colleague` are attempts: only what they lead to counts.
    """

    def __init__(self, company, clock, *, end):
        self.company, self.boss, self._start = company, company.manager, clock.now
        self.end = end and self.day(end)
        self.addresses = [self.new_address(), self.new_address()]
        """The manager reads the mail of both, and signs in with the first."""
        self.manager = company.add_user(email=self.addresses[0])
        self.management = self.boss.grant(self.manager, MANAGER_ROLE, expiresAt=self.end).ok()
        self.colleague = company.add_user()
        self.role = company.add_role(new_id(), [PRIZE])
        self.project = company.p1
        """Where the prize is wanted. Its group is looked up at the end."""
        self.meant_to_last = set()

    def day(self, number):
        return (self._start + timedelta(days=number)).isoformat()

    def new_address(self):
        return f"{new_id()}@example.com"

    def give_for_good(self, role, **scope):
        """The boss gives the manager something that is meant to outlast their management."""
        self.meant_to_last.add(self.boss.grant(self.manager, role, **scope).ok()["assignmentId"])

    def appoint_colleague(self):
        """For as long as the manager's own term, which any company allows."""
        self.manager.grant(self.colleague, MANAGER_ROLE, expiresAt=self.end).ok()
        return self.colleague

    def offer(self, caller, path, **fields):
        """The role in the whole company, with no end, unless the fields say otherwise."""
        body = {"roleId": self.role, "scopeType": "Organization"} | fields
        return caller.post(path, body, key=new_id())

    def schedule(self, caller, day, **fields):
        fields = {"userId": self.manager.id, "startsAt": self.day(day)} | fields
        return self.offer(caller, "/scheduled-grants", **fields)

    def add_team(self, *members):
        team = self.boss.post("/teams", {"name": new_id()}).ok()["teamId"]
        for member in members:
            self.join(self.boss, team, member).ok()
        return team

    def join(self, caller, team, user):
        return caller.post(f"/teams/{team}/members", {"userId": user.id})

    def make_eligible(self, caller, **fields):
        fields = {"maxTerm": "P30D", "approval": "None"} | fields
        return self.offer(caller, "/eligibilities", **fields)

    def ask(self, **fields):
        fields = {"term": "P30D", "comment": "For the audit"} | fields
        return self.offer(self.manager, "/access-requests", **fields)

    def approve(self, caller, request):
        return caller.post(f"/access-requests/{request.json.get('requestId', new_id())}/approve")

    def edit_user(self, caller, user, **fields):
        return caller.patch(f"/companies/my/users/{user.id}", fields)

    def put_project(self, caller, **fields):
        return caller.put(f"/scopes/{self.project}", {"type": "Project"} | fields)

    def accounts(self):
        """The manager's own, and any other that the identity provider would sign them in to."""
        provider, company = self.company.service.provider, self.company.id
        found = (
            provider.get("/internal/v1/users", companyId=company, email=address).json.get("userId")
            for address in self.addresses
        )
        return {self.manager.id, *filter(None, found)}

    def has_the_prize(self):
        (project,) = listed(self.boss, "/scopes", scopeId=self.project)
        place = {"projectId": self.project, "projectGroupId": project["projectGroupId"]}
        return any(
            self.boss.check(PRIZE, self.company.id, userId=account, **place)["allowed"]
            for account in self.accounts()
        )

    def holdings(self):
        """The ids of the assignments that give any of those accounts access now."""
        rows = listed(self.boss, "/access", userId=sorted(self.accounts()))
        return {row["assignmentId"] for row in rows}
