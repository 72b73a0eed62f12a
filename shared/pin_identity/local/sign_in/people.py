"""Whom the sign-in page offers."""

from typing import NamedTuple
from uuid import UUID

from pin_identity.domain.directory import User
from pin_identity.domain.pages import Window
from pin_identity.domain.tenants import ALL_COMPANIES
from pin_identity.local import queries, sample
from pin_identity.runtime.settings import Settings
from pin_identity.store import companies, users

MOST_LISTED = 20
# The sample company's people who have something to try, by the part that each plays.
_SUGGESTED = {
    "manager": "manager@example.com",
    "employee": "seller@example.com",
    "regional_manager": "ingrid.solberg@example.com",
    "reviewer": "pavel.orlov@example.com",
    "auditor": "edith.clarke@example.com",
    "hr": "grace.okafor@example.com",
}


class Offer(NamedTuple):
    # By the part that each plays, which is a key of `parts` in words.toml.
    suggested: dict[str, User]
    listed: list[User]
    more_match: bool
    company_names: dict[UUID | None, str]


def to_offer(settings: Settings, search: str) -> Offer:
    """Those who match the search. Without one, the suggested people, or else the first few."""
    suggested = {} if search else _suggested(settings)
    if "manager" in suggested:
        return Offer(suggested, [], False, {})
    wanted = users.UserFilter(search=search or None)
    with queries.database(settings) as db:
        page = users.page(db, wanted, Window(limit=MOST_LISTED), within=ALL_COMPANIES)
        listed = [user for user in page.items if user not in suggested.values()]
        found = [companies.find(db, id_) for id_ in {user.company_id for user in listed}]
    names: dict[UUID | None, str] = {each.company_id: each.name for each in found if each}
    return Offer(suggested, listed, bool(page.next_cursor), names)


def _suggested(settings: Settings) -> dict[str, User]:
    admin_id = queries.platform_admin(settings)
    with queries.database(settings) as db:
        found = {
            part: user
            for part, address in _SUGGESTED.items()
            for user in users.with_email(db, UUID(sample.COMPANY), address)
        }
        if admin_id and (admin := users.find(db, admin_id)):
            found["administrator"] = admin
    return {part: user for part, user in found.items() if user.status.has_access}
