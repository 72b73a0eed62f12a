"""The steps of `verify`, each a page that fits one invocation's time and reply."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from pin_identity.adapters.kafka.clients import Clients
from pin_identity.domain.audit import Actor
from pin_identity.domain.errors import Fault, Invalid
from pin_identity.domain.resource import Resource
from pin_identity.domain.verification import HIGHEST_VERSION, InDatabase, InTopic
from pin_identity.services import newest_marks
from pin_identity.services.jobs.health import OLDEST_EVENT
from pin_identity.services.write import outbidding
from pin_identity.services.write.change import changing
from pin_identity.store import pending, rewind, versions
from pin_identity.store.database import Database
from pin_identity_consumer import records
from pin_identity_consumer.errors import UnreadableError
from pin_identity_consumer.kafka.reader import Reader

# Each user takes some 130 bytes of the function's reply, which Lambda limits to 6 MB.
PAGE_USERS = 20_000
_MOST_NAMED = 100


class Stray(Resource):
    """A record that caches obey, with a version so high that no snapshot can replace it."""

    partition: int
    offset: int
    user_id: UUID
    version: int


class TopicPage(Resource):
    users: dict[UUID, InTopic]
    unreadable: int
    strays: list[Stray]
    offsets: dict[int, int]
    done: bool


class DatabasePage(Resource):
    users: dict[UUID, InDatabase]
    next_cursor: UUID | None


class RelayReport(Resource):
    rewound: bool
    may_be_rewound: bool
    unsent_events: int
    """How many have waited for over a minute. `unsent` has the oldest of them."""
    unsent: list[pending.Late]


_IdOrAnything = Annotated[UUID | Any, Field(union_mode="left_to_right")]


class _Labels(Resource):
    """The fields that `verify` uses and a cache does not, so a record may have them wrong."""

    event_id: _IdOrAnything = None
    company_id: _IdOrAnything = None


def read_relay(db: Database, kafka: Clients) -> RelayReport:
    marks = newest_marks.compare(db, kafka)
    count, oldest = pending.older_than(db, OLDEST_EVENT, limit=_MOST_NAMED)
    return RelayReport(
        rewound=marks.is_rewound,
        may_be_rewound=marks.may_be_rewound,
        unsent_events=count,
        unsent=oldest,
    )


def read_topic(reader: Reader, should_stop: Callable[[], bool]) -> TopicPage:
    """Each record is read by the consumer library's code, so none that a cache obeys is missed."""
    users: dict[UUID, InTopic] = {}
    strays: list[Stray] = []
    unreadable, done = 0, True
    for batch in reader.read_to_end():
        for partition, offset, _, value, _ in batch:
            try:
                reading = records.read(value)
            except UnreadableError:
                unreadable += 1
                continue
            user_id, version = UUID(reading.user), reading.version
            users[user_id] = _in_topic(version, value).merged(users.get(user_id))
            if version > HIGHEST_VERSION and len(strays) < _MOST_NAMED:
                strays.append(
                    Stray(partition=partition, offset=offset, user_id=user_id, version=version)
                )
        if len(users) >= PAGE_USERS or should_stop():
            done = False
            break
    return TopicPage(
        users=users, unreadable=unreadable, strays=strays, offsets=reader.offsets, done=done
    )


def read_database(db: Database, cursor: UUID | None) -> DatabasePage:
    users = versions.page(db, after=cursor, limit=PAGE_USERS)
    return DatabasePage(users=users, next_cursor=max(users) if len(users) == PAGE_USERS else None)


def repair(db: Database, actor: Actor, users: Mapping[UUID, InTopic]) -> None:
    """Make caches agree with the database. After a rewind that would give back what was taken."""
    if any(not 0 <= seen.version <= HIGHEST_VERSION for seen in users.values()):
        raise Invalid(Fault("users", f"must have versions from 0 to {HIGHEST_VERSION}"))
    rewind.require_open(db)
    with changing(db, actor) as change:
        outbidding.outbid(change, users, outbidding.lock(change, users))


def _in_topic(version: int, value: bytes | None) -> InTopic:
    labels = _Labels.model_validate_json(value or b"")
    ids = (labels.event_id, labels.company_id)
    return InTopic(version, *(each if isinstance(each, UUID) else None for each in ids))
