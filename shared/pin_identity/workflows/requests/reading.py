"""Reading eligibilities and requests. Each is visible to those it is about, and with *read*."""

from collections.abc import Sequence
from uuid import UUID

from pin_identity.domain.access_requests import AccessRequest, request_not_found
from pin_identity.domain.authority import READING, Caller
from pin_identity.domain.eligibilities import Eligibility, EligibilityStatus, eligibility_not_found
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.roles import Right
from pin_identity.domain.scopes import Placement, PlacementAnswer, Scope
from pin_identity.services import visibility
from pin_identity.services.placements import AskPlacement
from pin_identity.store import catalog, companies, roles
from pin_identity.store.access import PermissionCache
from pin_identity.store.catalog import CatalogFilter
from pin_identity.store.database import Database
from pin_identity.workflows.requests import eligibility_store, request_store
from pin_identity.workflows.requests.cover import Target
from pin_identity.workflows.requests.eligibility_store import EligibilityFilter
from pin_identity.workflows.requests.request_store import RequestFilter


def find_request(
    db: Database, caller: Caller, ask_placement: AskPlacement, request_id: UUID
) -> AccessRequest:
    found = request_store.find(db, request_id, company_id=caller.company)
    if found and (
        caller.user_id in (found.user_id, *found.approver_user_ids)
        or visibility.reads(caller, found.scope, ask_placement)
    ):
        return found.as_of(caller.access.now)
    raise request_not_found(request_id)


def requests(
    db: Database, caller: Caller, ask_placement: AskPlacement, wanted: RequestFilter, window: Window
) -> "Page[AccessRequest]":
    rights = [Right.MANAGE] if wanted.to_decide else READING
    scopes = visibility.visible_scopes(
        db, caller, ask_placement, project_id=wanted.project_id, rights=rights
    )
    now = caller.access.now
    page = request_store.page(
        db, wanted, window, company_id=caller.company, viewer=caller.user_id, scopes=scopes, now=now
    )
    return page.but(items=[each.as_of(now) for each in page.items])


def find_eligibility(
    db: Database, caller: Caller, ask_placement: AskPlacement, eligibility_id: UUID
) -> Eligibility:
    """As it is stored. `eligibility` gives it as it is shown."""
    found = eligibility_store.find(db, eligibility_id, company_id=caller.company)
    if found and (
        eligibility_store.is_for(db, eligibility_id, caller.user_id)
        or visibility.reads(caller, found.scope, ask_placement)
    ):
        return found
    raise eligibility_not_found(eligibility_id)


def eligibility(
    db: Database, caller: Caller, ask_placement: AskPlacement, eligibility_id: UUID
) -> Eligibility:
    return _as_shown(db, caller, [find_eligibility(db, caller, ask_placement, eligibility_id)])[0]


def eligibilities(
    db: Database,
    caller: Caller,
    ask_placement: AskPlacement,
    wanted: EligibilityFilter,
    window: Window,
) -> "Page[Eligibility]":
    scopes = visibility.visible_scopes(db, caller, ask_placement, project_id=wanted.project_id)
    return _page(db, caller, wanted, window, scopes)


def own_eligibilities(
    db: Database, caller: Caller, window: Window, *, role_id: UUID | None
) -> "Page[Eligibility]":
    if caller.is_staff:  # "Everyone" is a company's own users.
        return Page[Eligibility].of([], window.limit)
    wanted = EligibilityFilter(role_id=role_id, status=EligibilityStatus.ACTIVE)
    return _page(db, caller, wanted, window, set())


def _page(
    db: Database,
    caller: Caller,
    wanted: EligibilityFilter,
    window: Window,
    scopes: set[Scope] | None,
) -> "Page[Eligibility]":
    page = eligibility_store.page(
        db,
        wanted,
        window,
        company_id=caller.company,
        subject=caller.user_id,
        scopes=scopes,
        now=caller.access.now,
    )
    return page.but(items=_as_shown(db, caller, page.items))


def _as_shown(db: Database, caller: Caller, stored: Sequence[Eligibility]) -> list[Eligibility]:
    """With their ends and their sponsors judged now.

    The catalog gives each project's group, so that a list needs no answer from chessboard.
    """
    company_id, now = caller.company, caller.access.now
    active = [each for each in stored if each.is_active(now)]
    if not active:
        return [each.as_of(now) for each in stored]
    company = companies.find(db, company_id)
    their_roles = roles.find_all(db, {each.role_id for each in active})
    sponsors = PermissionCache().read(db, {each.sponsor_user_id for each in active})
    projects = CatalogFilter(scope_id=[e.scope_project_id for e in active if e.scope_project_id])
    entries = catalog.page(db, projects, Window(len(active)), company_id=company_id).items
    groups: dict[UUID | None, UUID | None] = {e.scope_id: e.project_group_id for e in entries}

    def judged(each: Eligibility) -> Eligibility:
        answer = PlacementAnswer(Placement(company_id, groups.get(each.scope_project_id)))
        role = their_roles[each.role_id]
        target = Target(company=company, role=role, scope=each.scope, answer=answer)
        sponsor = Caller(sponsors[each.sponsor_user_id], company_id)
        return each.but(sponsor_lapsed=not target.could_be_given_by(sponsor, until=each.expires_at))

    return [judged(each) if each.is_active(now) else each.as_of(now) for each in stored]
