"""Moving the sample company's rows into the past, which only the database's owner can do.

The service stamps each change with the present time, and refuses an end that has passed. So each
step is made now, with a stand-in for such an end, and its rows are corrected afterwards.
"""

from datetime import datetime, timedelta
from uuid import UUID

from pin_identity.domain.access_requests import LAPSES_AFTER
from pin_identity.domain.times import format_instant
from pin_identity.store.database import Database

_OFFERED = ["requested_at", "created_at", "ended_at"]
# For each table: the column that names the company, and those that say when a row was changed.
_STAMPS = {
    "companies": ("company_id", ["created_at"]),
    "users": ("company_id", ["created_at"]),
    "roles": ("company_id", ["created_at"]),
    "scopes": ("company_id", ["created_at", "confirmed_at"]),
    "role_assignments": (
        "scope_organization_id",
        ["requested_at", "granted_at", "revoked_at", "updated_at"],
    ),
    "teams": ("company_id", ["created_at"]),
    "team_members": ("company_id", ["added_at"]),
    "team_grants": ("company_id", _OFFERED),
    "scheduled_grants": ("company_id", _OFFERED),
    "eligibilities": ("company_id", _OFFERED),
    "access_requests": ("company_id", _OFFERED),
    "access_reviews": ("company_id", ["opened_at", "closed_at", "completed_at"]),
    "notices": ("company_id", ["created_at"]),
    "domain_events": ("company_id", ["occurred_at"]),
}
# The columns that may hold a stand-in.
_ENDS = {"role_assignments": "expires_at", "access_reviews": "due_at", "notices": "at"}
# Later than any real end in the story, and yet a day on which a review may be due.
_STAND_IN_DELAY = timedelta(days=200)


def move_back(db: Database, company_id: UUID, *, since: datetime, to: datetime) -> None:
    """Make what was done from `since` on look as if it was done from `to` on, in the same order."""
    shift = {"company_id": company_id, "since": since, "seconds": (since - to).total_seconds()}
    with db.batch():
        db.execute(
            """UPDATE identity.review_items i
            SET decided_at = decided_at - make_interval(secs => %(seconds)s)
            FROM identity.access_reviews r
            WHERE r.review_id = i.review_id AND r.company_id = %(company_id)s
              AND i.decided_at >= %(since)s""",
            **shift,
        )
        for table, (company, columns) in _STAMPS.items():
            moved = ", ".join(
                f"{column} = CASE WHEN {column} >= %(since)s "
                f"THEN {column} - make_interval(secs => %(seconds)s) ELSE {column} END"
                for column in columns
            )
            db.execute(
                f"""UPDATE identity.{table} SET {moved}
                WHERE {company} = %(company_id)s AND greatest({", ".join(columns)}) >= %(since)s""",
                **shift,
            )


def stand_in_for(end: datetime) -> datetime:
    return end + _STAND_IN_DELAY


def restore_end(db: Database, company_id: UUID, end: datetime) -> None:
    """Put a past end in the place of its stand-in, in the rows and in their audit events."""
    with db.batch():
        for table, column in _ENDS.items():
            db.execute(
                f"""UPDATE identity.{table} SET {column} = %(end)s
                WHERE {_STAMPS[table][0]} = %(company_id)s AND {column} = %(stand_in)s""",
                company_id=company_id,
                stand_in=stand_in_for(end),
                end=end,
            )
        _replace_in_events(db, company_id, stand_in_for(end), end)


def _replace_in_events(db: Database, company_id: UUID, old: datetime, new: datetime) -> None:
    db.execute(
        """UPDATE identity.domain_events
        SET before = replace(before::text, %(old)s, %(new)s)::json,
            after = replace(after::text, %(old)s, %(new)s)::json
        WHERE company_id = %(company_id)s AND strpos(concat(before, after), %(old)s) > 0""",
        company_id=company_id,
        old=format_instant(old),
        new=format_instant(new),
    )


def correct_lapses(db: Database, company_id: UUID) -> None:
    """This comes last, or a request would lapse before the story had answered it."""
    db.execute(
        """UPDATE identity.access_requests
        SET lapses_at = created_at + make_interval(secs => %(seconds)s)
        WHERE company_id = %(company_id)s""",
        company_id=company_id,
        seconds=LAPSES_AFTER.total_seconds(),
    )


def correct_review_events(db: Database, company_id: UUID) -> None:
    """A review's events repeat when it was opened and closed, as that was before it was moved."""
    stamps = db.query(
        """SELECT written::timestamptz, moved
        FROM identity.domain_events e
        JOIN identity.access_reviews r ON r.review_id::text = e.after ->> 'reviewId'
        CROSS JOIN LATERAL (
            VALUES (e.after ->> 'openedAt', r.opened_at), (e.after ->> 'closedAt', r.closed_at)
        ) AS stamp (written, moved)
        WHERE e.company_id = %(company_id)s AND written::timestamptz <> moved""",
        list,
        company_id=company_id,
    )
    for stamp in stamps:
        _replace_in_events(db, company_id, stamp["written"], stamp["moved"])


def drop_old_mail(db: Database, company_id: UUID) -> None:
    """The notices stay in the inboxes, as if they had been mailed on their day."""
    db.execute(
        "DELETE FROM identity.unmailed_notices WHERE company_id = %(company_id)s",
        company_id=company_id,
    )


def drop_outdated_snapshots(db: Database, company_id: UUID) -> None:
    """Leave only each user's newest snapshot to be sent. An earlier one may hold a stand-in."""
    db.execute(
        """DELETE FROM identity.outbox o USING identity.users u
        WHERE u.user_id = o.user_id AND u.company_id = %(company_id)s
          AND o.version < u.access_version""",
        company_id=company_id,
    )
