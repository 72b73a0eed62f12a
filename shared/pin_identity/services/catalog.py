"""Putting groups and projects into the catalog."""

from dataclasses import dataclass, replace
from uuid import UUID

from pin_identity.domain.audit import EventType, of_scope
from pin_identity.domain.authority import Caller
from pin_identity.domain.catalog import CatalogEntry
from pin_identity.domain.directory import Company, company_not_found
from pin_identity.domain.errors import Code, Fault, Invalid, Refusal
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import ScopeType
from pin_identity.domain.tenants import ALL_COMPANIES
from pin_identity.services.jobs import fan_out as fan_out_job
from pin_identity.services.placements import AskPlacement
from pin_identity.services.write import dependents
from pin_identity.services.write.writing import Write, WriteRequest, Written, writing
from pin_identity.store import catalog, companies, fan_out
from pin_identity.store.database import Database


@dataclass(frozen=True, kw_only=True)
class WantedEntry:
    scope_id: UUID
    company_id: UUID
    type: ScopeType
    project_group_id: UUID | None
    name: str | None
    deleted: bool | None
    """With `None` this stays as it is, and so does the name."""

    def over(self, old: CatalogEntry | None, *, keep_group: bool) -> CatalogEntry:
        """A deleted project always keeps its group, to which its history belongs."""
        deleted = bool(old and old.deleted) if self.deleted is None else self.deleted
        keeps = self.type is ScopeType.PROJECT and (keep_group or deleted)
        old_group_id = old.project_group_id if old and keeps else None
        return CatalogEntry(
            scope_id=self.scope_id,
            company_id=self.company_id,
            type=self.type,
            project_group_id=self.project_group_id or old_group_id,
            name=self.name or (old.name if old else None),
            deleted=deleted,
        )


def put(
    db: Database, request: WriteRequest, wanted: WantedEntry, *, ask_chessboard: AskPlacement | None
) -> Written[CatalogEntry]:
    """Where there is a chessboard, this only tells the catalog something, and changes no access."""
    company_id, catalog_decides = wanted.company_id, ask_chessboard is None
    if not catalog_decides and request.within is not ALL_COMPANIES:
        raise Refusal(Code.FORBIDDEN, "Chessboard owns the groups and projects. Change them there.")
    if wanted.scope_id in (company_id, wanted.project_group_id):
        raise Invalid(Fault("id", "must differ from the ids of its company and its group"))

    keep_group = False
    if ask_chessboard and wanted.type is ScopeType.PROJECT and not wanted.project_group_id:
        # Someone who only names a project must not take it out of its group's report.
        found = ask_chessboard(wanted.type, wanted.scope_id).within(company_id)
        wanted = replace(wanted, project_group_id=found.project_group_id if found else None)
        keep_group = found is None

    revokes: list[int] = []
    with writing(db, request) as write:
        write.locks.company(company_id)
        write.locks.catalog_for_edit(company_id, wanted.scope_id)
        caller = write.authorize()

        if (company := companies.find(db, company_id)) is None:
            raise company_not_found(company_id)
        old = catalog.find(db, wanted.scope_id, company_id=company_id)
        new = wanted.over(old, keep_group=keep_group)
        if catalog_decides and new != old:
            _require_allowed(db, caller, company, old, new)
            if new.deleted and not (old and old.deleted):
                revokes = _end_what_is_in(write, new)
        if new != old:
            _save(write, old, new)
        written = write.result(new, created=old is None)
    if revokes and not request.dry_run:
        fan_out_job.start_on(db, request.actor, revokes)
    return written


def _require_allowed(
    db: Database, caller: Caller, company: Company, old: CatalogEntry | None, new: CatalogEntry
) -> None:
    uses = catalog.uses(db, new.scope_id)
    # Chessboard may once have given a project away, and then only its last owner can have it.
    if uses.keys() - {new.company_id} and (old is None or old.deleted):
        raise Refusal(
            Code.IMMUTABLE_FIELD, "This id is taken by another company. Choose a new one."
        )
    if (type_ := uses.get(new.company_id, new.type)) is not new.type:
        raise Refusal(Code.IMMUTABLE_FIELD, f"This id is a {type_}, which never changes.")

    if new.project_group_id:
        group = catalog.find(db, new.project_group_id, company_id=new.company_id)
        is_group = group is not None and group.type is ScopeType.PROJECT_GROUP
        if not (group and is_group) or (group.deleted and not new.deleted):
            raise Refusal(Code.SCOPE_NOT_FOUND, "The company has no such ProjectGroup.")
    # A move gives the new group's people access to the project, and that access has no end.
    is_placed_late = old is None and bool(uses) and new.project_group_id is not None
    if is_placed_late or (old and old.project_group_id != new.project_group_id):
        caller.require_permanent(company, Right.MANAGE)


def _end_what_is_in(write: Write, deleted: CatalogEntry) -> list[int]:
    """Delete a group's projects too, and queue the revokes in all of them.

    Grants wait for the catalog's lock and then read it again, so none can slip in behind this.
    """
    projects = catalog.projects_in(write.db, [deleted.scope_id], company_id=deleted.company_id)
    for project in projects:
        if not project.deleted:
            _save(write, project, project.but(deleted=True))
    scope_ids = [entry.scope_id for entry in (deleted, *projects)]
    dependents.of_scopes(write, deleted.company_id, scope_ids)
    return fan_out.queue_revokes_in(write.db, write.actor, deleted.company_id, scope_ids)


def _save(write: Write, old: CatalogEntry | None, new: CatalogEntry) -> None:
    catalog.save(write.db, new, now=write.now)
    write.record(of_scope(EventType.SCOPE_UPDATED if old else EventType.SCOPE_CREATED, old, new))
