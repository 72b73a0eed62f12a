"""The calls about users and their companies."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Literal
from uuid import UUID

from pin_identity.client.replies import (
    Company,
    User,
    parse,
)
from pin_identity.client.routes import Ids, Listing, Routes, company_id, id_batches
from pin_identity.domain.tenants import ALL_COMPANIES, Within


class PeopleRoutes(Routes):
    def list_users(
        self,
        *,
        company: Within,
        user_id: Ids | None = None,
        search: str | None = None,
        status: str | None = None,
        block_before: datetime | None = None,
    ) -> Listing[User]:
        """`search` is any part of a name or an e-mail address, in any case."""
        return self._list(
            User,
            _users_path(company),
            company_id(company),
            userId=user_id,
            search=search,
            status=status,
            blockBefore=block_before,
        )

    def get_users(self, *, company: Within, user_ids: Iterable[UUID]) -> Iterator[User]:
        """The users with these ids. An id that the caller cannot see is left out."""
        for batch in id_batches(user_ids):
            yield from self.list_users(company=company, user_id=batch)

    def invite_user(
        self,
        *,
        company: UUID,
        full_name: str,
        email: str | None = None,
        phone: str | None = None,
        role_id: UUID | None = None,
        block_at: datetime | None = None,
        dry_run: bool = False,
    ) -> User:
        """Create an Invited user. `role_id` gives that role in the whole company, with no end."""
        body = {
            "fullName": full_name,
            "email": email,
            "phone": phone,
            "roleId": role_id,
            "blockAt": block_at,
        }
        path = "companies/my/users/invitations"
        reply = self.connection.write("POST", path, body, company=company, dry_run=dry_run)
        return parse(User, reply)

    def set_user_status(
        self, *, company: UUID, user_id: UUID, status: str, dry_run: bool = False
    ) -> User:
        path, body = f"companies/my/users/{user_id}", {"status": status}
        reply = self.connection.write("PATCH", path, body, company=company, dry_run=dry_run)
        return parse(User, reply)

    def edit_user(
        self,
        *,
        company: UUID,
        user_id: UUID,
        full_name: str | None = None,
        email: str | None = None,
        phone: str | None = None,
        status: str | None = None,
        block_at: datetime | None = None,
        clear: Collection[Literal["email", "phone", "blockAt"]] = (),
        dry_run: bool = False,
    ) -> User:
        """None leaves a field as it is, and `clear` removes it."""
        body = {
            "fullName": full_name,
            "email": email,
            "phone": phone,
            "status": status,
            "blockAt": block_at,
            "clear": list(clear) or None,
        }
        given = {name: value for name, value in body.items() if value is not None}
        path = f"companies/my/users/{user_id}"
        reply = self.connection.write("PATCH", path, given, company=company, dry_run=dry_run)
        return parse(User, reply)

    def erase_user(self, *, company: UUID, user_id: UUID, dry_run: bool = False) -> User:
        """Remove an Archived user's name, address and phone, and the comments about them."""
        path = f"companies/my/users/{user_id}/erase"
        return parse(
            User, self.connection.write("POST", path, {}, company=company, dry_run=dry_run)
        )

    def put_user(
        self,
        *,
        company: UUID | None,
        user_id: UUID,
        full_name: str,
        email: str | None,
        phone: str | None,
        status: str | None = None,
        block_at: datetime | None = None,
        clear: Collection[Literal["blockAt"]] = (),
        dry_run: bool = False,
    ) -> User:
        """Create or update a user, as a platform administrator. Platform staff have no `company`.

        None clears `email` or `phone`, and leaves `status` or `block_at` as it is.
        """
        body: dict[str, object] = {
            "companyId": company,
            "fullName": full_name,
            "email": email,
            "phone": phone,
            "status": status,
            "blockAt": block_at,
        }
        if clear:
            body["clear"] = sorted(clear)
        reply = self.connection.write("PUT", f"admin/users/{user_id}", body, dry_run=dry_run)
        return parse(User, reply)

    def list_companies(
        self, *, company_id: UUID | None = None, search: str | None = None
    ) -> Listing[Company]:
        """Every company, for a platform administrator."""
        return self._list(Company, "admin/companies", None, companyId=company_id, search=search)

    def put_company(
        self,
        *,
        company: UUID,
        name: str,
        type_: str,
        strict_delegation: bool | None = None,
        dry_run: bool = False,
    ) -> Company:
        """Create or update a company, as a platform administrator.

        None leaves `strict_delegation` as it is.
        """
        body = {"name": name, "type": type_, "strictDelegation": strict_delegation}
        reply = self.connection.write("PUT", f"admin/companies/{company}", body, dry_run=dry_run)
        return parse(Company, reply)

    def make_strict(self, *, company: UUID, dry_run: bool = False) -> Company:
        """Turn strict delegation on. Only `put_company` turns it off."""
        body = {"strictDelegation": True}
        reply = self.connection.write(
            "PATCH", "companies/my", body, company=company, dry_run=dry_run
        )
        return parse(Company, reply)


def _users_path(company: Within) -> str:
    return "admin/users" if company is ALL_COMPANIES else "companies/my/users"
