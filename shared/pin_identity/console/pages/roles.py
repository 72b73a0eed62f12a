"""The company's roles: finding, reading, creating, editing and archiving them."""

from uuid import UUID

from starlette.exceptions import HTTPException
from starlette.responses import Response

from pin_identity.client.replies import Assignment, Role
from pin_identity.client.routes import Listing, Slice
from pin_identity.console import downloads
from pin_identity.console.addresses import link
from pin_identity.console.forms import WHOLE_FORM
from pin_identity.console.language import _
from pin_identity.console.routing import Pages
from pin_identity.console.subjects import permissions
from pin_identity.console.subjects.statuses import read_status
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain.errors import Code

pages = Pages()

# How many of a role's holders a preview names. It links to the rest.
_HOLDERS = 5


@pages.get("/roles", needs=Can.SEE_ROLES)
def roles(visit: Visit) -> Response:
    return visit.render("roles/list.html", rows=visit.page_of(_listing(visit)))


@pages.get("/roles/download", needs=Can.SEE_ROLES)
def download(visit: Visit) -> Response:
    return downloads.download(
        visit,
        _listing(visit),
        name="roles",
        columns={
            _("Role"): lambda row: row.name,
            _("Code"): lambda row: row.code,
            _("Permissions"): lambda row: " ".join(row.permissions),
            _("Archived"): lambda row: None if row.status == "Active" else _("Yes"),
        },
    )


def _listing(visit: Visit) -> Listing[Role]:
    return visit.api.list_roles(
        company=visit.company,
        search=visit.filters.text("search") or None,
        status=read_status(visit.filters, "Archived"),
    )


@pages.get("/roles/{role_id:uuid}", needs=Can.SEE_ROLES)
def one_role(visit: Visit, role_id: UUID) -> Response:
    role = _find(visit, role_id)
    policy = visit.api.get_policy(company=visit.company, role_id=role_id)
    return visit.render("roles/role.html", role=role, policy=policy)


@pages.form("/roles/new", needs=Can.EDIT_ROLES)
def create(visit: Visit) -> Response:
    form = visit.form
    name, code = form.text("name", required=True), permissions.read_code(form)
    wanted = permissions.read_permissions(form)
    if form.accepted:
        with form.refusals(_forbidden()):
            role = visit.api.create_role(
                company=visit.company, code=code, name=name, permissions=wanted
            )
            message = _("The role is created. Nobody holds it yet.")
            return visit.done(link(f"/roles/{role.role_id}"), message)
    return visit.render("roles/new.html", boxes=permissions.boxes())


@pages.form("/roles/{role_id:uuid}/edit", needs=Can.EDIT_ROLES)
def edit(visit: Visit, role_id: UUID) -> Response:
    form, role = visit.form, _find_own(visit, role_id)
    form.start_with(name=role.name, **permissions.form_values(role.permissions))
    name, wanted = form.text("name", required=True), permissions.read_permissions(form)
    added, removed = {*wanted} - {*role.permissions}, {*role.permissions} - {*wanted}
    if added or removed:
        form.depends_on(sorted(role.permissions))
    if form.accepted:
        # A new name alone changes nobody's access, so it needs no preview.
        is_preview = bool(added or removed) and not form.confirmed
        with form.refusals(_forbidden()):
            visit.api.edit_role(
                company=visit.company,
                role_id=role_id,
                name=name,
                permissions=wanted,
                dry_run=is_preview,
            )
            if not is_preview:
                address = visit.back(link(f"/roles/{role_id}"))
                address = _through_delivery(visit, address) if removed else address
                return visit.done(address, _("The role %(name)s is saved.", name=name))
            return visit.render(
                "roles/edit_preview.html",
                role=role,
                name=name,
                added=added,
                removed=removed,
                holders=_holders(visit, role_id),
            )
    return visit.render("roles/edit.html", role=role, boxes=permissions.boxes())


@pages.form("/roles/{role_id:uuid}/archive", needs=Can.EDIT_ROLES)
def archive(visit: Visit, role_id: UUID) -> Response:
    role = _find_own(visit, role_id)
    if visit.form.accepted:
        with visit.form.refusals():
            visit.api.archive_role(company=visit.company, role_id=role_id)
            message = _("The role %(name)s is archived.", name=role.name)
            return visit.done(_through_delivery(visit, visit.back(link("/roles"))), message)
    return visit.render("roles/archive.html", role=role, holders=_holders(visit, role_id))


def _find(visit: Visit, role_id: UUID) -> Role:
    for role in visit.api.list_roles(company=visit.company, role_id=role_id):
        return role
    raise HTTPException(404)


def _find_own(visit: Visit, role_id: UUID) -> Role:
    """A company cannot change a system role."""
    role = _find(visit, role_id)
    if role.company_id is None:
        raise HTTPException(403)
    return role


def _holders(visit: Visit, role_id: UUID) -> Slice[Assignment] | None:
    """None for someone who may edit roles, but may not see who has access."""
    if not visit.viewer.can(Can.READ):
        return None
    held = visit.api.list_assignments(company=visit.company, role_id=role_id, status="Active")
    return held.page(rows=_HOLDERS)


def _through_delivery(visit: Visit, address: str) -> str:
    return link("/access/delivery", back=address) if visit.viewer.can(Can.READ) else address


def _forbidden() -> dict[str, tuple[str, str]]:
    """Whoever has come this far may edit roles, so only a right in the role can be forbidden."""
    message = _("You can add only those rights that you hold yourself in the whole company.")
    return {Code.FORBIDDEN: (WHOLE_FORM, message)}
