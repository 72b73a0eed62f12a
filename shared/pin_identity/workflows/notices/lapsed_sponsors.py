"""Telling a scope's managers that a sponsor can no longer give what they stand for.

A sponsor can lapse with no write at all, when their own term ends or a project moves. So each run
judges all that is live and has not been told of. It takes no lock and decides nothing: a start or a
request checks the sponsor itself.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple
from uuid import UUID, uuid4

from pin_identity.domain.authority import Caller, Need
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.notices import News, NoticeKind, SubjectType
from pin_identity.domain.scopes import NOT_ASKED, PlacementAnswer, Scope
from pin_identity.services.jobs.runner import ShouldStop
from pin_identity.services.placements import AskPlacement, ask_about
from pin_identity.store import companies, roles
from pin_identity.store.access import PermissionCache
from pin_identity.store.database import Database
from pin_identity.store.rows import Row
from pin_identity.workflows.notices.ends_and_starts import scope_of
from pin_identity.workflows.notices.telling import Telling, managers_over, tell_all

_BATCH = 500
_REMEMBERED = 1000
_NO_GROUP = UUID(int=0)
_FIRST_ID, _LAST_ID = UUID(int=0), UUID(int=2**128 - 1)


class Sponsored(NamedTuple):
    """A table of things that act for a sponsor. `select` gives its live rows."""

    subject_type: SubjectType
    select: str


_COLUMNS = """company_id, user_id, role_id, scope_type, scope_project_group_id, scope_project_id,
    sponsor_user_id, expires_at"""
SCHEDULED_GRANTS = Sponsored(
    SubjectType.SCHEDULED_GRANT,
    # One that is due is left to its start, which tells of its own failure.
    f"""SELECT scheduled_grant_id AS id, NULL AS team_id, starts_at, {_COLUMNS}
    FROM identity.scheduled_grants
    WHERE status = 'Scheduled' AND starts_at > statement_timestamp()""",
)
ELIGIBILITIES = Sponsored(
    SubjectType.ELIGIBILITY,
    f"""SELECT eligibility_id AS id, team_id, NULL AS starts_at, {_COLUMNS}
    FROM identity.eligibilities
    WHERE status = 'Active' AND (expires_at IS NULL OR expires_at > statement_timestamp())""",
)


def tell_of(
    db: Database, ask_placement: AskPlacement, should_stop: ShouldStop, sponsored: Sponsored
) -> int:
    """It counts the new notices. Managers hear once of each thing and sponsor."""
    judge, permissions, told = _Judge(db, ask_placement), PermissionCache(), 0
    for rows in _untold(db, sponsored):
        access = permissions.read(db, {row["sponsor_user_id"] for row in rows})
        found = [
            judge.telling(sponsored, row, Caller(access[row["sponsor_user_id"]], row["company_id"]))
            for row in rows
        ]
        if tellings := list(filter(None, found)):
            told += tell_all(db, tellings).get()
        if should_stop():
            break
    return told


def _untold(db: Database, sponsored: Sponsored) -> Iterator[list[Row]]:
    """Each run begins at another id, so runs that are cut short do not all miss the same rows."""
    start = uuid4()
    for after, last in ((start, _LAST_ID), (_FIRST_ID, start)):
        while rows := db.query(
            f"""SELECT * FROM ({sponsored.select}) live
            WHERE id > %(after)s AND id <= %(last)s AND NOT EXISTS (
                SELECT FROM identity.notices n
                WHERE (n.subject_id, n.kind, n.occurrence)
                    = (live.id, 'SponsorLapsed', live.sponsor_user_id::text))
            ORDER BY id LIMIT %(limit)s""",
            list,
            after=after,
            last=last,
            limit=_BATCH,
        ):
            yield rows
            after = rows[-1]["id"]


class _Judge:
    """It looks up each company, role, placement and set of managers once in a run."""

    def __init__(self, db: Database, ask_placement: AskPlacement) -> None:
        remembered = lru_cache(_REMEMBERED)
        self._company = remembered(partial(companies.find, db))
        self._role = remembered(lambda role_id: roles.find(db, role_id).get())
        self._managers = remembered(partial(managers_over, db))
        self._ask = remembered(ask_placement)
        self._outage: PlacementAnswer | None = None

    def telling(self, sponsored: Sponsored, row: Row, sponsor: Caller) -> Telling | None:
        scope = scope_of(row)
        if not self._has_lapsed(sponsor, row, scope):
            return None
        news = News(
            kind=NoticeKind.SPONSOR_LAPSED,
            subject_type=sponsored.subject_type,
            subject_id=row["id"],
            company_id=row["company_id"],
            user_id=row["user_id"],
            team_id=row["team_id"],
            role_id=row["role_id"],
            scope=scope,
            by_user_id=sponsor.user_id,
            at=row["starts_at"],
            occurrence=str(sponsor.user_id),
        )
        placement = self._placement(scope).placement if scope.project_id else None
        # If the project has left its group, the catalog may not know that yet.
        group_id = placement and (placement.project_group_id or _NO_GROUP)
        return news, self._managers(scope, group_id=group_id)

    def _has_lapsed(self, sponsor: Caller, row: Row, scope: Scope) -> bool:
        """These are the grant's own rules for a grantor. In an outage the answer is "not yet"."""
        role, company = self._role(row["role_id"]), self._company(row["company_id"])
        assert role, "roles are never deleted"
        # Chessboard is asked only if a rule cannot be decided without it.
        for ask in (False, True):
            answer = self._placement(scope) if ask else NOT_ASKED
            try:
                sponsor.require(Need.MANAGE)
                sponsor.require_manage(scope, answer)
                sponsor.require_delegable(
                    company, role=role, scope=scope, answer=answer, end=row["expires_at"]
                )
            except Refusal as refusal:
                if refusal.code is not Code.UNAVAILABLE:
                    return True
            else:
                break
        return False

    def _placement(self, scope: Scope) -> PlacementAnswer:
        """After one failure this run asks no more, since each question could take seconds."""
        answer = self._outage or ask_about(scope, self._ask)
        if answer.failure:
            self._outage = answer
        return answer
