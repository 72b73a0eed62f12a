"""A person's own notices. Nobody else can read them, whatever their rights."""

from datetime import datetime
from uuid import UUID

from pin_identity.domain.audit import EventType, Fact
from pin_identity.domain.authority import Caller
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.notices import MARKED_AT_ONCE, MarkedRead, Notice
from pin_identity.services.write.writing import Write, WriteRequest, Written, writing
from pin_identity.store.database import Database
from pin_identity.workflows.notices import store
from pin_identity.workflows.notices.wording import Wording


def notice(db: Database, caller: Caller, wording: Wording, notice_id: UUID) -> Notice:
    found = store.find(db, wording, caller.user_id, [notice_id])
    if not found:
        raise Refusal(Code.NOTICE_NOT_FOUND, f"There is no notice {notice_id}.")
    return found[0]


def mark_read(
    db: Database, request: WriteRequest, wording: Wording, notice_id: UUID
) -> Written[MarkedRead]:
    """A reply is kept for repeats, so it is not the notice, whose names erasure would miss."""
    with writing(db, request) as write:
        caller = write.authorize()
        notice(db, caller, wording, notice_id)
        now = write.now
        marked = store.mark_read(db, caller.user_id, now=now, up_to=now, limit=1, only=notice_id)
        _record(write, caller, marked)
        return write.result(MarkedRead(marked=marked, more=False))


def mark_all_read(
    db: Database, request: WriteRequest, *, up_to: datetime | None
) -> Written[MarkedRead]:
    """With `up_to`, a notice that came after the reader last looked stays unread."""
    with writing(db, request) as write:
        caller = write.authorize()
        reader_id, up_to = caller.user_id, up_to or write.now
        marked = store.mark_read(db, reader_id, now=write.now, up_to=up_to, limit=MARKED_AT_ONCE)
        _record(write, caller, marked)
        more = marked == MARKED_AT_ONCE and store.has_unread(db, reader_id, up_to=up_to)
        return write.result(MarkedRead(marked=marked, more=more))


def _record(write: Write, caller: Caller, marked: int) -> None:
    if marked:
        company_id, after = caller.access.company_id, {"marked": marked}
        write.record(Fact(EventType.NOTICES_READ, None, after, company_id, caller.user_id))
