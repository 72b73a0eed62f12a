"""Setting the conditions on which a role may be given."""

from uuid import UUID

from starlette.responses import Response

from pin_identity.console.addresses import link
from pin_identity.console.choices import ROLES
from pin_identity.console.language import _
from pin_identity.console.pickers import pick_many
from pin_identity.console.routing import Pages
from pin_identity.console.terms import read_term, term_values
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit
from pin_identity.domain import limits

pages = Pages()


@pages.form("/roles/{role_id:uuid}/policy", needs=Can.SET_POLICIES)
def policy(visit: Visit, role_id: UUID) -> Response:
    form = visit.form
    old = visit.api.get_policy(company=visit.company, role_id=role_id)
    form.start_with(
        **term_values(old.max_term),
        needs_reason="yes" if old.comment_required else None,
        not_to_self=None if old.self_grant else "yes",
        conflicts_id=old.conflicts_with,
    )
    term = read_term(form, may_be_none=True)
    needs_reason, not_to_self = form.flag("needs_reason"), form.flag("not_to_self")
    rivals = pick_many(visit, form, "conflicts", ROLES, most=limits.CONFLICTS_PER_ROLE)
    names = {rival.role_id: rival.name for rival in rivals}
    if role_id in names:
        form.refuse("conflicts", _("A role cannot conflict with itself."))
    stored = (old.max_term, old.comment_required, old.self_grant, sorted(old.conflicts_with))
    if stored != (term, needs_reason, not not_to_self, sorted(names)):
        form.depends_on(stored)
    if form.accepted:
        with form.refusals():
            new = visit.api.put_policy(
                company=visit.company,
                role_id=role_id,
                max_term=term,
                comment_required=needs_reason,
                self_grant=not not_to_self,
                conflicts_with=list(names),
                dry_run=not form.confirmed,
            )
            if form.confirmed:
                return visit.done(visit.back(link(f"/roles/{role_id}")), _("The policy is saved."))
            return visit.render("roles/policy_preview.html", old=old, new=new, names=names)
    return visit.render("roles/policy.html", policy=old)
