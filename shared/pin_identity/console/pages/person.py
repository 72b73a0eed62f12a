"""A person's page, which draws their access on a time axis."""

from datetime import timedelta
from uuid import UUID

from babel.dates import format_datetime
from starlette.exceptions import HTTPException
from starlette.responses import Response

from pin_identity.client.replies import User
from pin_identity.console.language import _, reader
from pin_identity.console.routing import Pages
from pin_identity.console.subjects.people import get_person, is_erased
from pin_identity.console.subjects.periods import Period, State, periods_of
from pin_identity.console.subjects.timeline import Axis, Tick, Unit
from pin_identity.console.viewer import Can
from pin_identity.console.visit import ROWS, Rows, Visit
from pin_identity.domain import limits
from pin_identity.domain.assignments import AssignmentStatus
from pin_identity.domain.schedules import ScheduleStatus

pages = Pages()

# How far the axis reaches on each side of now. With none, it fits all that there is.
_SPANS = {
    "day": timedelta(days=1),
    "week": timedelta(days=7),
    "month": timedelta(days=30),
    "year": timedelta(days=365),
    "all": None,
}
_LABELS = {Unit.HOUR: "HH:mm", Unit.DAY: "d MMM", Unit.MONTH: "LLL", Unit.YEAR: "y"}


@pages.get("/people/{user_id:uuid}", needs=Can.SEE_PEOPLE)
def person(visit: Visit, user_id: UUID) -> Response:
    user = get_person(visit, user_id)
    return visit.render(
        "people/person.html",
        user=user,
        is_erased=is_erased(user),
        **(_timeline(visit, user) if visit.viewer.can(Can.READ) else {}),
    )


def _timeline(visit: Visit, user: User) -> dict[str, object]:
    filters, now = visit.filters, reader().now
    span = filters.values.get("span") or "month"
    if span not in _SPANS:
        raise HTTPException(400)
    search = filters.text("search").casefold()
    periods, older = _read(visit, user, with_ended=not filters.flag("hide_ended"))
    found = [period for period in periods if search in _words(visit, period).casefold()]

    if reach := _SPANS[span]:
        axis = Axis.around(now, reach)
    else:
        instants = [user.block_at, *(at for each in found for at in (each.start, each.end))]
        axis = Axis.fitting(now, filter(None, instants))
    # What is in force or is still to come is listed even if it lies off the axis.
    shown = [p for p in found if not (p.state is State.ENDED and p.end and p.end < axis.start)]
    return {
        "span": span,
        "axis": axis,
        "ticks": _labelled(axis.ticks(reader().zone)),
        "rows": _page_of(visit, shown),
        "shown": len(shown),
        "earlier": len(found) - len(shown),
        "is_long": len(periods) > ROWS // 2,
        "older": older,
    }


def _read(visit: Visit, user: User, *, with_ended: bool) -> tuple[list[Period], str | None]:
    """Their newest assignments, as many as one call gives, and the cursor of any older ones."""
    api, company, user_id = visit.api, visit.company, user.user_id
    cursor = visit.filters.values.get("older") or None
    held = api.list_assignments(
        company=company,
        user_id=user_id,
        status=None if with_ended else AssignmentStatus.ACTIVE,
        newest_first=True,
    ).page(cursor=cursor, rows=limits.PAGE_ROWS)
    # Fewer can wait for one person than a page holds. They go with the newest assignments.
    waiting = api.list_scheduled_grants(
        company=company, user_id=user_id, status=ScheduleStatus.SCHEDULED
    )
    scheduled = [] if cursor else waiting.page(rows=limits.PAGE_ROWS).items
    of_teams = api.list_team_grants(company=company, user_id=user_id, newest_first=True)
    has_teams = any(each.team_grant_id for each in held.items)
    team_grants = of_teams.page(rows=limits.PAGE_ROWS).items if has_teams else []
    periods = periods_of(user, held.items, scheduled, team_grants, reader().now)
    return [each for each in periods if with_ended or each.state != State.ENDED], held.next_cursor


def _words(visit: Visit, period: Period) -> str:
    """What a search looks in."""
    source = period.source
    place = visit.place_of(source)
    team = period.team_grant.team_name if period.team_grant else ""
    return "\n".join([visit.name(source.role_id) or _("Unnamed role"), place, team])


def _page_of(visit: Visit, periods: list[Period]) -> Rows[Period]:
    """They are sorted here and not by the API, so a page is named by its number."""
    if visit.filters.errors:
        return Rows([])
    typed = visit.filters.values.get("page") or "1"
    if not (typed.isdecimal() and len(typed) < 5 and (number := int(typed))):
        raise HTTPException(400)
    return Rows(
        periods[(number - 1) * ROWS : number * ROWS],
        first_address=visit.here(page=None) if number > 1 else None,
        next_address=visit.here(page=number + 1) if number * ROWS < len(periods) else None,
    )


def _labelled(ticks: list[Tick]) -> list[tuple[float, str, bool]]:
    """Each one's place and label, and whether a narrow screen drops it, as it does every other."""
    kept = next((index for index, tick in enumerate(ticks) if _told_in(tick) is not tick.unit), 0)
    return [
        (
            tick.x,
            format_datetime(tick.at, _LABELS[_told_in(tick)], locale=reader().language),
            len(ticks) > 5 and (index - kept) % 2 == 1,
        )
        for index, tick in enumerate(ticks)
    ]


def _told_in(tick: Tick) -> Unit:
    """Among hours a midnight gives its date, and among months a January gives its year."""
    if tick.unit is Unit.HOUR and tick.at.hour == 0:
        return Unit.DAY
    return Unit.YEAR if tick.unit is Unit.MONTH and tick.at.month == 1 else tick.unit
