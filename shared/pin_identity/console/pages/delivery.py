"""The services confirming that what was taken away has stopped working."""

from datetime import datetime
from uuid import UUID

from starlette.exceptions import HTTPException
from starlette.responses import Response

from pin_identity.console.addresses import link
from pin_identity.console.routing import Pages
from pin_identity.console.viewer import Can
from pin_identity.console.visit import Visit

pages = Pages()


@pages.get("/access/delivery")
def delivery(visit: Visit) -> Response:
    """Without `user_id` it is about everyone, and without `after` about all changes until now."""
    if not visit.viewer.can(Can.READ):
        if visit.exchange.is_from_script:
            raise HTTPException(403)
        # Forms end here, and one of them may just have taken away the person's own rights.
        return visit.done(link())
    given = visit.filters.values
    try:
        user_id = UUID(given["user_id"]) if given.get("user_id") else None
        after = datetime.fromisoformat(given["after"]) if given.get("after") else None
    except ValueError:
        raise HTTPException(400) from None
    reply = visit.api.delivery(company=visit.company, user_id=user_id, after=after)
    if visit.exchange.is_from_script:
        return visit.exchange.render("access/delivery_steps.html", delivery=reply)
    return visit.render("access/delivery.html", delivery=reply, user_id=user_id)
