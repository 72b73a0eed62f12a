"""What the pages about people share."""

from datetime import datetime
from uuid import UUID

from starlette.exceptions import HTTPException

from pin_identity.client.replies import User
from pin_identity.console import times
from pin_identity.console.addresses import link
from pin_identity.console.forms import Form
from pin_identity.console.language import _
from pin_identity.console.visit import Visit
from pin_identity.domain.directory import UserStatus


def get_person(visit: Visit, user_id: UUID) -> User:
    for user in visit.api.get_users(company=visit.company, user_ids=[user_id]):
        return user
    raise HTTPException(404)


def address_of(user: User) -> str:
    return link(f"/people/{user.user_id}")


def is_erased(user: User) -> bool:
    details = (user.status, user.full_name, user.email, user.phone)
    return details == (UserStatus.ARCHIVED, _("Erased user"), None, None)


def read_block_at(form: Form, *, required: bool = False) -> datetime | None:
    """A leaver is blocked when the day in the field `last_day` ends."""
    day = form.day("last_day", required=required)
    if day and day < times.today():
        form.refuse("last_day", _("This day has passed."))
    return times.end_of(day) if day else None
