"""The calls about roles."""

from collections.abc import Collection
from uuid import UUID

from pin_identity.client.replies import (
    Role,
    parse,
)
from pin_identity.client.routes import Ids, Listing, Routes


class RoleRoutes(Routes):
    def list_roles(
        self,
        *,
        company: UUID,
        role_id: Ids | None = None,
        status: str | None = None,
        search: str | None = None,
    ) -> Listing[Role]:
        """The company's own roles, and the system roles for its type."""
        return self._list(Role, "roles", company, roleId=role_id, status=status, search=search)

    def create_role(
        self,
        *,
        company: UUID,
        code: str,
        name: str,
        permissions: Collection[str],
        dry_run: bool = False,
    ) -> Role:
        body = {"code": code, "name": name, "permissions": permissions}
        reply = self.connection.write("POST", "roles", body, company=company, dry_run=dry_run)
        return parse(Role, reply)

    def edit_role(
        self,
        *,
        company: UUID,
        role_id: UUID,
        name: str | None,
        permissions: Collection[str] | None,
        dry_run: bool = False,
    ) -> Role:
        """`permissions` is the whole new list. None leaves either as it is."""
        path, body = f"roles/{role_id}", {"name": name, "permissions": permissions}
        reply = self.connection.write("PATCH", path, body, company=company, dry_run=dry_run)
        return parse(Role, reply)

    def edit_system_role(
        self,
        *,
        role_id: UUID,
        name: str | None = None,
        permissions: Collection[str] | None,
        dry_run: bool = False,
    ) -> Role:
        """As a platform administrator. The role keeps the permissions that it always has."""
        path, body = f"admin/roles/{role_id}", {"name": name, "permissions": permissions}
        return parse(Role, self.connection.write("PATCH", path, body, dry_run=dry_run))

    def archive_role(self, *, company: UUID, role_id: UUID, dry_run: bool = False) -> Role:
        path = f"roles/{role_id}/archive"
        return parse(
            Role, self.connection.write("POST", path, {}, company=company, dry_run=dry_run)
        )
