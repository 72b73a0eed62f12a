"""Sample companies, users and snapshots for the rows that measure the consumer library."""

import random
from uuid import UUID

ROLES = {"staff": ["doc.read"]} | {f"team-{t}": ["doc.edit", f"team-{t}.work"] for t in range(10)}
SCOPES = ["Organization", "ProjectGroup", "Project", "Project", "Project"]
USERS_PER_COMPANY = 500
_LEVELS = {
    "Organization": "organizationId",
    "ProjectGroup": "projectGroupId",
    "Project": "projectId",
}


class Sample:
    """The same on every run. An assignment is a role, a scope's type and a path in that scope."""

    def __init__(self, users):
        self.chance = random.Random(1)
        self.companies = [self.new_company() for _ in range(-(-users // USERS_PER_COMPANY))]
        """Each is the list of its projects' paths."""
        members = [(self.new_id(), self.companies[n // USERS_PER_COMPANY]) for n in range(users)]
        # The cache shares scopes that it has seen lately, so a company's users are kept apart.
        self.company_of = dict(self.chance.sample(members, users))

    def new_id(self):
        return str(UUID(int=self.chance.getrandbits(128)))

    def new_company(self, projects_per_group=10):
        organization, groups = self.new_id(), [self.new_id() for _ in range(5)]
        return [
            (organization, group, self.new_id())
            for group in groups
            for _ in range(projects_per_group)
        ]

    def five_assignments(self, user):
        roles = ["staff", *self.chance.sample(list(ROLES)[1:], 4)]
        return list(zip(roles, SCOPES, self.chance.sample(self.company_of[user], 5), strict=True))

    def snapshot(self, user, held, *, version=1, roles=ROLES):
        """All are in force, and those on a project have an end."""
        return {
            "userId": user,
            "companyId": held[0][2][0],
            "version": version,
            "activeAssignments": [
                {
                    "assignmentId": self.new_id(),
                    "roleCode": role,
                    "scopeType": type_,
                    "scopeIds": dict.fromkeys(_LEVELS.values())
                    | {"organizationId": path[0], _LEVELS[type_]: scope_id(type_, path)},
                    "expiresAt": "2099-01-01T00:00:00Z" if type_ == "Project" else None,
                    "teamGrantId": None,
                }
                for role, type_, path in held
            ],
            "rolePermissions": {role: roles[role] for role, _, _ in held},
        }


def scope_id(type_, path):
    return path[list(_LEVELS).index(type_)]


def is_allowed(held, permission, path, roles=ROLES):
    return any(permission in roles[role] and scope_id(*scope) in path for role, *scope in held)
