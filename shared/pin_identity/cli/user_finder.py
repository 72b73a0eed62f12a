"""Finding a user by id, e-mail address or full name, in as few requests as will do."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING
from uuid import UUID

from pin_identity.cli import user_index
from pin_identity.cli.names import search_text
from pin_identity.cli.user_index import UserIndex
from pin_identity.cli.values import as_id
from pin_identity.client.errors import Refused
from pin_identity.client.replies import User
from pin_identity.domain import limits
from pin_identity.domain.emails import fold_email
from pin_identity.domain.errors import Code
from pin_identity.domain.tenants import ALL_COMPANIES, Within
from pin_identity.sheets.text import quoted

if TYPE_CHECKING:
    from pin_identity.cli.directory import Directory

# After this many searches it is cheaper to read the whole list of users once.
_MAX_SEARCHES = 10


class UserFinder:
    def __init__(self, directory: "Directory") -> None:
        self._directory = directory
        self._client = directory.client
        self._searches = 0
        self._all_users = cache(self._load_users)

    def find(self, reference: str, company: Within, *, prefer_live: bool = False) -> User | None:
        """The user with this id, e-mail address or full name, if there is one.

        `prefer_live` passes over Archived namesakes. That suits giving access, which they cannot
        get. It does not suit history, or taking access away, where they may be the one meant.
        """
        if user_id := as_id(reference):
            return self.with_id(user_id, company)
        if not self._directory.may_look_up_users and (me := self._directory.me()):
            only_me = UserIndex([me])
            if only_me.with_email(reference) or only_me.by_name.find(reference):
                return me
        if "@" in reference:
            found = self.with_email(reference, company)
            if len(found) > 1:
                raise user_index.ambiguous_address(reference, found)
        else:
            found = self._users_like(search_text(reference), company).by_name.find(reference)
            found = (user_index.live(found) or found) if prefer_live else found
            if len(found) > 1:
                raise user_index.ambiguous_name(reference, found)
        return found[0] if found else None

    def get(self, reference: str, company: Within, *, prefer_live: bool = False) -> User:
        if user := self.find(reference, company, prefer_live=prefer_live):
            return user
        is_name = "@" not in reference and not as_id(reference)
        advice = self._all_users(company).by_name.suggest(reference) if is_name else ""
        shown = quoted(reference) if is_name else reference
        raise Refused(
            Code.USER_NOT_FOUND,
            f"There is no user {shown}{self._directory.in_company(company)}.{advice}",
        )

    def locate(
        self, reference: str, company: Within, *, prefer_live: bool = False
    ) -> tuple[UUID | None, UUID]:
        """The company and id of the user. Platform staff have no company.

        An id in a known company is not looked up: the request that uses it will check it.
        """
        if company is not ALL_COMPANIES and (user_id := as_id(reference)):
            return company, user_id
        user = self.get(reference, company, prefer_live=prefer_live)
        return user.company_id, user.user_id

    def with_id(self, user_id: UUID, company: Within) -> User | None:
        if self._should_search():
            users = self._client.get_users(company=company, user_ids=[user_id])
            return next(users, None)
        return self._all_users(company).by_id.get(user_id)

    def with_email(self, email: str, company: Within) -> list[User]:
        return self._users_like(fold_email(email), company).with_email(email)

    def by_id(self, ids: Iterable[UUID]) -> dict[UUID, User]:
        """Those of the users whom the caller may see. An administrator also sees platform staff."""
        company = ALL_COMPANIES if self._directory.is_administrator else self._directory.company
        users = self._client.get_users(company=company, user_ids=ids)
        return {user.user_id: user for user in users}

    def _users_like(self, text: str, company: Within) -> UserIndex:
        """At least the users who have this text in their name or address."""
        if text and self._should_search():
            search = text[: limits.EMAIL_LENGTH]  # A longer one would be refused.
            return UserIndex(self._client.list_users(company=company, search=search))
        return self._all_users(company)

    def _should_search(self) -> bool:
        self._searches += 1
        return self._searches <= _MAX_SEARCHES

    def _load_users(self, company: Within) -> UserIndex:
        return UserIndex(self._client.list_users(company=company))
