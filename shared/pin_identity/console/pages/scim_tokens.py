"""The tokens with which a company's directory keeps its people and teams here."""

from typing import Literal
from uuid import UUID

from starlette.responses import Response

from pin_identity.console.addresses import link
from pin_identity.console.language import _
from pin_identity.console.routing import Pages
from pin_identity.console.subjects.statuses import read_status
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit

pages = Pages()


@pages.get("/scim-tokens", needs=Can.READ_ALL)
def tokens(visit: Visit) -> Response:
    listing = visit.api.list_scim_tokens(
        company=visit.company,
        search=visit.filters.text("search") or None,
        status=read_status(visit.filters, "Revoked"),
        newest_first=True,
    )
    return visit.render("scim_tokens/list.html", rows=visit.page_of(listing))


@pages.form("/scim-tokens/new", needs=Can.FULL_CONTROL)
def create(visit: Visit) -> Response:
    name = visit.form.text("name", required=True)
    if visit.form.accepted:
        with visit.form.refusals():
            token = visit.api.create_scim_token(company=visit.company, name=name)
            # A redirect would have to carry the secret in an address or a cookie.
            return visit.render("scim_tokens/created.html", token=token)
    return visit.render("scim_tokens/new.html")


@pages.form("/scim-tokens/{token_id:uuid}/revoke", needs=Can.MANAGE_ALL)
def revoke(visit: Visit, token_id: UUID) -> Response:
    return _change(visit, token_id, "revoke", _("The token is revoked."))


@pages.form("/scim-tokens/{token_id:uuid}/adopt", needs=Can.FULL_CONTROL)
def adopt(visit: Visit, token_id: UUID) -> Response:
    return _change(visit, token_id, "adopt", _("You are now its sponsor."))


def _change(
    visit: Visit, token_id: UUID, action: Literal["revoke", "adopt"], message: str
) -> Response:
    api, company, comment = visit.api, visit.company, visit.form.comment()
    if visit.form.accepted:
        with visit.form.refusals():
            api.change_scim_token(action, company=company, token_id=token_id, comment=comment)
            return visit.done(visit.back(link("/scim-tokens")), message)
    token = api.get_scim_token(company=company, token_id=token_id)
    return visit.render(f"scim_tokens/{action}.html", token=token)
