"""The first step: which marks the database has lost, and so where to start reading the topic."""

from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from pin_identity.domain.recovery import REAL_RECOVERY
from pin_identity.domain.resource import Instant, Resource
from pin_identity.store import relay_state, rewind
from pin_identity.store.database import Database
from pin_identity.store.recovery import lost_roles
from pin_identity_consumer.errors import NoTopicError, UnreadableError
from pin_identity_consumer.kafka.reader import Message, Reader
from pin_identity_consumer.marks import Behind, Mark, is_same_topic, parse

_FIRST_LOOK_BACK = 2000


class Survey(Resource):
    recovery_id: UUID
    lost_marks: int
    offsets: dict[int, int]
    """The database knows every record below these."""
    vouched_until: Instant | None
    """All that was taken away before this reached the topic, except from those in `behind`."""
    behind: list[Behind]
    last_mark_at: Instant | None
    """When the newest lost mark was made."""


@dataclass
class _Marks:
    """What a stretch at the end of the marks topic holds."""

    shared: Mark | None = None
    """The last mark that the database knows, from before the first that it has lost."""
    lost: int = 0
    newest_lost: Mark | None = None
    foreign: Mark | None = None
    roles: dict[object, lost_roles.Sighting] = field(default_factory=dict)

    def add_lost(self, mark: Mark) -> None:
        self.lost += 1
        if self.newest_lost is None or mark.sequence > self.newest_lost.sequence:
            self.newest_lost = mark
            for role in mark.roles:
                key = (role.company_id, role.role_code)
                self.roles[key] = lost_roles.Sighting(*key, mark.made_at, role.permissions)


def begin(db: Database, marks_reader: Reader, access_reader: Reader, *, dry_run: bool) -> Survey:
    """Close the service if the marks show that it must be, unless this is a dry run."""
    recovery_id = uuid4() if dry_run else REAL_RECOVERY
    found = _read_back_to_a_shared_mark(db, marks_reader)
    last = found.newest_lost
    with db.transaction():
        lost_roles.add(db, recovery_id, found.roles.values())
        if found.foreign and not dry_run:
            relay_state.note_other_database(db, found.foreign)
        if (last or relay_state.read(db).get().other_database_id) and not dry_run:
            rewind.close_for_recovery(db, last.sequence if last else 0)

    # If no mark is lost, snapshots may have been all the same, and anywhere in the topic.
    offsets, topic_id = {}, access_reader.extent().identity.topic_id
    if last and found.shared and is_same_topic(found.shared.topic_id, topic_id):
        offsets = found.shared.offsets
    return Survey(
        recovery_id=recovery_id,
        lost_marks=found.lost,
        offsets=offsets,
        vouched_until=last.as_of if last else None,
        behind=last.behind if last else [],
        last_mark_at=last.made_at if last else None,
    )


def _read_back_to_a_shared_mark(db: Database, reader: Reader) -> _Marks:
    try:
        records, end = _FIRST_LOOK_BACK, reader.ends()[0]
    except NoTopicError:
        return _Marks()
    while True:
        found = _Marks()
        reader.go_to_last(records)
        for batch in reader.read_to_end():
            _compare(db, batch, found)
        if found.shared or records >= end:
            return found
        records *= 8


def _compare(db: Database, batch: list[Message], found: _Marks) -> None:
    marks = []
    for message in batch:
        with suppress(UnreadableError):
            marks.append(parse(Mark, message.value))
    state = relay_state.read(db, marks).get()
    for mark in marks:
        if state.has_lost(mark):
            found.add_lost(mark)
        elif state.is_foreign(mark):
            found.foreign = mark
        elif mark.database_id == state.database_id and not found.lost:
            found.shared = mark
