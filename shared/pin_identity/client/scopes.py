"""The calls about the catalog of projects and groups."""

from collections.abc import Iterable, Iterator
from uuid import UUID

from pin_identity.client.replies import (
    Scope,
    parse,
)
from pin_identity.client.routes import Ids, Listing, Routes, id_batches


class ScopeRoutes(Routes):
    def list_scopes(
        self,
        *,
        company: UUID,
        scope_id: Ids | None = None,
        search: str | None = None,
        project_group_id: UUID | None = None,
        in_group: bool | None = None,
        type_: str | None = None,
        deleted: bool | None = None,
    ) -> Listing[Scope]:
        """The company's projects and groups. Without `deleted`, deleted ones are included."""
        return self._list(
            Scope,
            "scopes",
            company,
            scopeId=scope_id,
            search=search,
            projectGroupId=project_group_id,
            inGroup=in_group,
            type=type_,
            deleted=deleted,
        )

    def get_scopes(self, *, company: UUID, scope_ids: Iterable[UUID]) -> Iterator[Scope]:
        """An id that the catalog does not know is left out."""
        for batch in id_batches(scope_ids):
            yield from self.list_scopes(company=company, scope_id=batch)

    def put_scope(
        self,
        *,
        company: UUID,
        scope_id: UUID,
        type_: str,
        project_group_id: UUID | None,
        name: str | None = None,
        deleted: bool | None = None,
        as_administrator: bool = False,
        dry_run: bool = False,
    ) -> Scope:
        """Create or update a project or a group.

        None leaves `name` or `deleted` as it is, but for `project_group_id` it means no group.
        Only the administrator's route works where chessboard owns the projects.
        """
        body = {"type": type_, "name": name, "projectGroupId": project_group_id, "deleted": deleted}
        if as_administrator:
            path, body = f"admin/scopes/{scope_id}", {"companyId": str(company), **body}
            return parse(Scope, self.connection.write("PUT", path, body, dry_run=dry_run))
        path = f"scopes/{scope_id}"
        return parse(
            Scope, self.connection.write("PUT", path, body, company=company, dry_run=dry_run)
        )
