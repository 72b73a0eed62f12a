"""The tree of the company's groups and projects."""

from collections import defaultdict
from dataclasses import replace
from uuid import UUID

from starlette.exceptions import HTTPException
from starlette.responses import Response

from pin_identity.client.replies import Scope
from pin_identity.console.places import Place, Places
from pin_identity.console.routing import Pages
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits
from pin_identity.domain.scopes import ScopeType

pages = Pages()

# With more projects than this, the groups are shown closed, and each opens as a list of its own.
MOST_UNFOLDED = 150


@pages.get("/projects", needs=Can.READ)
def projects(visit: Visit) -> Response:
    search = visit.filters.text("search")
    group_ids = visit.filters.ids("group_id", most=1)
    if search or group_ids or visit.filters.errors:
        return _found(visit, search, group_ids)
    return _tree(visit)


def _tree(visit: Visit) -> Response:
    """Someone who reads only some places gets those as the tree's top."""
    api, company = visit.api, visit.company
    own = None if visit.viewer.can(Can.READ_ALL) else _own_places(visit)
    ids = own and own[: limits.USERS_PER_FILTER]
    groups = visit.page_of(
        api.list_scopes(company=company, scope_id=ids, type_=ScopeType.PROJECT_GROUP, deleted=False)
    )
    others = api.list_scopes(
        company=company,
        scope_id=ids,
        type_=ScopeType.PROJECT,
        in_group=None if own else False,
        deleted=False,
    )
    return visit.render(
        "projects/tree.html",
        groups=groups,
        inside=_projects_by_group(visit) if groups.items else {},
        others=visit.page_of(others, cursor="projects"),
        is_cut=own != ids,
    )


def _own_places(visit: Visit) -> list[UUID]:
    held = {right.scope_id for right in visit.me.rights if right.scope_id}
    return sorted(id_ for id_ in held if visit.viewer.reads(id_))


def _projects_by_group(visit: Visit) -> dict[UUID | None, list[Scope]] | None:
    """None if there are too many to show at once."""
    listing = visit.api.list_scopes(company=visit.company, in_group=True, deleted=False)
    page = listing.page(rows=MOST_UNFOLDED)
    if page.next_cursor:
        return None
    by_group = defaultdict(list)
    for project in sorted(page.items, key=lambda scope: (scope.name or "").casefold()):
        by_group[project.project_group_id].append(project)
    return by_group


def _found(visit: Visit, search: str, group_ids: list[UUID]) -> Response:
    """A search finds deleted places too, since an auditor may ask who had access there."""
    group: Place | None = None
    if group_ids:
        group = next(iter(Places("read", ScopeType.PROJECT_GROUP).get(visit, group_ids)), None)
        if group is None:
            raise HTTPException(404)
    listing = visit.api.list_scopes(
        company=visit.company,
        search=search or None,
        project_group_id=group.id if group else None,
        deleted=None if search else False,
    )
    rows = visit.page_of(listing)
    readable = [s for s in rows.items if visit.viewer.reads(s.scope_id, s.project_group_id)]
    return visit.render("projects/found.html", group=group, rows=replace(rows, items=readable))
