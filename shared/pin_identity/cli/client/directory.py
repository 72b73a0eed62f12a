"""Who is calling, and which companies, users and roles they mean."""

from collections.abc import Iterable
from functools import cache

from pin_identity.cli.client.connection import Connection, Json
from pin_identity.cli.client.errors import Refused, invalid
from pin_identity.cli.client.sheet import quoted
from pin_identity.cli.client.values import as_id
from pin_identity.domain import limits
from pin_identity.domain.errors import Code
from pin_identity.domain.roles import SYSTEM_ROLES, Right

# After this many searches it is cheaper to read the whole list of users once.
_SEARCHES = 10


class Directory:
    """Look-ups are kept for the life of the command. One thread makes them."""

    def __init__(self, connection: Connection, company: str | None) -> None:
        self.connection = connection
        me = connection.get("me/permissions")
        self.rights = {right for held in me["rolePermissions"].values() for right in held}
        self.is_administrator = Right.PLATFORM in self.rights
        if not self.is_administrator and company not in (None, me["companyId"]):
            raise Refused(Code.FORBIDDEN, "Only a platform administrator can name another company.")
        # None for an administrator who has named none, and so works across all of them.
        self.company: str | None = company or me["companyId"]
        self._searches = 0
        self._users = cache(self._load_users)
        self._roles = cache(self._load_roles)
        self.companies = cache(self._load_companies)

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise Refused(
                Code.FORBIDDEN, f"This needs {right}, which the token's user does not hold."
            )

    def header(self, company: str | None) -> str | None:
        """X-Company-Id. Everyone else's company is in their token."""
        return company if self.is_administrator else None

    def company_for(self, named: str | None) -> str | None:
        if named and self.company and named != self.company:
            raise Refused(
                Code.FORBIDDEN,
                f"The row is for company {named}, and this import is for {self.company}.",
            )
        return named or self.company

    def find_user(self, reference: str, company: str | None) -> Json | None:
        """By id or by e-mail address."""
        user_id = as_id(reference)
        if not user_id and "@" not in reference:
            raise invalid(f"The user {quoted(reference)} is neither an id nor an e-mail address.")
        self._searches += 1
        if self._searches > _SEARCHES:
            users = self._users(company)
        elif user_id:
            users = self._load_users(company, userId=user_id)
        else:
            # The route's search matches any part of an address, and limits the length.
            users = self._load_users(company, search=reference[: limits.NAME_LENGTH])
        found = users.get(user_id or reference.lower(), [])
        if len(found) > 1:
            raise invalid(
                f"{reference} is a user in {len(found)} companies. "
                "Name one, with --company or a companyId column."
            )
        return found[0] if found else None

    def user(self, reference: str, company: str | None) -> Json:
        if user := self.find_user(reference, company):
            return user
        raise Refused(Code.USER_NOT_FOUND, f"There is no user {reference}{_within(company)}.")

    def user_id(self, reference: str, company: str | None) -> str:
        return as_id(reference) or self.user(reference, company)["userId"]

    def users_by_id(self, ids: Iterable[str]) -> dict[str, Json]:
        """Those whom the caller may see. To an administrator that includes platform staff."""
        company = None if self.is_administrator else self.company
        wanted = sorted(set(ids))
        users: dict[str, Json] = {}
        for start in range(0, len(wanted), limits.USERS_PER_FILTER):
            batch = ",".join(wanted[start : start + limits.USERS_PER_FILTER])
            users |= {u["userId"]: u for u in self._list_users(company, userId=batch)}
        return users

    def find_role(self, code: str, company: str) -> Json | None:
        return self._roles(company).get(code.lower())

    def role_id(self, reference: str, company: str | None) -> str:
        """By id or by code. A code may look like an id, so codes are tried first."""
        if company and (role := self.find_role(reference, company)):
            return str(role["roleId"])
        system = {role.code: str(role.role_id) for role in SYSTEM_ROLES.values()}
        if found := as_id(reference) or system.get(reference.lower()):
            return found
        if company is None:
            raise invalid(f"The role {quoted(reference)} is not a system role. Name its company.")
        codes = sorted(self._roles(company))
        raise Refused(
            Code.ROLE_NOT_FOUND,
            f"There is no role {quoted(reference)}{_within(company)}. "
            f"It has {', '.join(codes[:10])}{' and more' if codes[10:] else ''}.",
        )

    def _list_users(self, company: str | None, **query: str) -> Iterable[Json]:
        if company is None:
            return self.connection.items("admin/users", company=None, **query)
        return self.connection.items("companies/my/users", company=self.header(company), **query)

    def _load_users(self, company: str | None, **query: str) -> dict[str, list[Json]]:
        users: dict[str, list[Json]] = {}
        for user in self._list_users(company, **query):
            for key in filter(None, (user["userId"], user["email"])):
                users.setdefault(key.lower(), []).append(user)
        return users

    def _load_roles(self, company: str) -> dict[str, Json]:
        roles = self.connection.items("roles", company=self.header(company))
        return {role["code"]: role for role in roles}

    def _load_companies(self) -> dict[str, Json]:
        return {c["companyId"]: c for c in self.connection.items("admin/companies")}


def _within(company: str | None) -> str:
    return f" in company {company}" if company else ""
