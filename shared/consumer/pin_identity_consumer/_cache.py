"""Keeps the newest snapshot of each user, and answers access questions from it."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from numbers import Number
from typing import TYPE_CHECKING, Any, Protocol, Self
from uuid import UUID

from pin_identity_consumer._adopted_mark import AdoptedMark
from pin_identity_consumer._adoption import Adoption
from pin_identity_consumer._holdings import (
    GROUPS,
    ORGANIZATIONS,
    PLATFORM,
    PROJECTS,
    Holdings,
    RoleCheck,
    Scopes,
    any_allows,
    scopes_allowing,
)
from pin_identity_consumer._ids import as_text
from pin_identity_consumer._log import log
from pin_identity_consumer._options import (
    as_seconds,
    as_wait,
    check_name,
    check_question,
    check_topic,
)
from pin_identity_consumer._status import Status
from pin_identity_consumer.errors import StaleCacheError, UnreadableError
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.records import UNKNOWN_COMPANY, Value, peek, read

if TYPE_CHECKING:
    from pin_identity_consumer.kafka.reader import Message

# A user's access version, holdings and company, and when their snapshot occurred.
_Entry = tuple[int, Holdings, bytes | None, float]
_UNKNOWN_USER: _Entry = (-1, {}, UNKNOWN_COMPANY, -math.inf)  # Every real version is higher.


class _Feed(Protocol):
    """What keeps a cache current: the threads that follow the topic, or a stand-in in a test."""

    def check(self) -> None: ...
    def wait_until_current(self, timeout: float) -> bool: ...
    def why_no_newer_mark(self) -> str: ...
    def close(self) -> None: ...


class AccessCache:
    """Who may do what, and where. Access ends on time by this process's own clock.

    Make one with `follow`, or feed an empty one with `apply`. Any thread may call any method.
    Tests can set the time with `clock`, which must return a datetime with a time zone.
    """

    def __init__(self, *, clock: Callable[[], datetime] | None = None) -> None:
        if clock is not None and not callable(clock):
            raise ValueError(f"clock must be a function that returns the time, not {clock!r:.80}.")
        self._clock = clock or partial(datetime.now, UTC)
        self._now = partial(_seconds_by, clock) if clock else time.time
        # An entry is replaced whole and never changed, so `allows` needs no lock.
        self._users: dict[str, _Entry] = {}
        self._changed = threading.Condition()
        self._unreadable = 0
        self._adoption = Adoption(self._clock, self._report)
        self._feed: _Feed | None = None

    @classmethod
    def follow(
        cls,
        *,
        bootstrap_servers: str | Sequence[str],
        topic: str = TOPIC,
        max_staleness: float | timedelta = 60,
        max_lag: float | timedelta | None = None,
        name: str | None = None,
        timeout: float | timedelta = 300,
        clock: Callable[[], datetime] | None = None,
        **kafka_options: Any,
    ) -> Self:
        """Read the topic from its start, return once caught up, and go on reading in a thread.

        `kafka_options` go to kafka-python's consumer. Raises `StaleCacheError` if the first
        connection fails, or if catching up takes more than `timeout` seconds. Afterwards, `allows`
        raises it whenever the cache was last current more than `max_staleness` seconds ago.

        With `max_lag`, the cache never allows what was taken away more than that many seconds ago,
        whatever is down: it raises `StaleCacheError` instead. With a `name` as well, it reports
        what it has applied, so that the service can tell when a revoke holds everywhere.
        """
        # Imported here because kafka-python is slow to load, and every function of the service
        # imports this package for the decision rule.
        from pin_identity_consumer._threads import Threads

        check_topic(topic)
        lag = None if max_lag is None else timedelta(seconds=as_seconds("max_lag", max_lag))
        if name is not None:
            check_name(name, lag)
        cache = cls(clock=clock)
        cache._adoption = Adoption(cache._clock, cache._report, max_lag=lag, is_named=bool(name))
        cache._feed = threads = Threads(
            {"bootstrap_servers": bootstrap_servers, **kafka_options},
            topic,
            adoption=cache._adoption,
            apply=cache._apply_message,
            is_outdated=cache._is_outdated,
            on_unreadable=cache._report,
            clock=cache._clock,
            name=name,
            max_staleness=as_seconds("max_staleness", max_staleness),
            timeout=as_seconds("timeout", timeout),
        )
        try:
            threads.start()
        except BaseException:
            cache.close()
            raise
        return cache

    def allows(
        self,
        user_id: UUID | str,
        permission: str,
        *,
        organization_id: UUID | str | None,
        project_group_id: UUID | str | None = None,
        project_id: UUID | str | None = None,
    ) -> bool:
        """Whether the user may do this, now, at this path. An unknown user may not.

        Give the resource's whole path: a role held on a group counts only if the group is named.
        Raises `StaleCacheError` if a following cache is not current, or cannot vouch for this user
        within `max_lag`. Raises `ValueError`, naming the argument, for an id that is not a UUID.
        """
        try:
            organization, wanted = ORGANIZATIONS[organization_id], str.lower(permission)
            keys = organization, GROUPS[project_group_id], PROJECTS[project_id], PLATFORM
        except TypeError:
            check_question(permission, organization_id, project_group_id, project_id)
            raise
        holdings, now, role_check = self._look_up(user_id, organization)
        return any_allows(holdings, keys, organization, wanted, now, role_check)

    def scopes(
        self, user_id: UUID | str, permission: str, *, organization_id: UUID | str | None
    ) -> Scopes:
        """Where in this organization the user may do this now, for a query's `WHERE` clause.

        It agrees with `allows` on every path in the organization, and raises when that would.
        """
        check_question(permission, organization_id)
        organization = ORGANIZATIONS[organization_id]
        holdings, now, role_check = self._look_up(user_id, organization)
        return scopes_allowing(holdings, organization, permission.lower(), now, role_check)

    def apply(self, record_value: Value) -> bool:
        """Take a record's value or a parsed snapshot, and say if it was newer than the cache's.

        Snapshots may come in any order. A bad value never raises: see `unreadable_records`.
        """
        return self._apply(record_value)

    def wait_for(self, user_id: UUID | str, version: int, timeout: float | timedelta) -> bool:
        """Wait up to `timeout` seconds for this access version or a later one; say if it came."""
        user, seconds = as_text("user_id", user_id), as_wait(timeout)
        if not isinstance(version, Number):
            raise ValueError(f"version must be a number, and {version!r:.80} is not.")
        with self._changed:
            return self._changed.wait_for(lambda: self._version_of(user) >= version, seconds)

    def wait_until_current(self, timeout: float | timedelta) -> bool:
        """Wait up to `timeout` seconds for all that is on the topic now; say if it came.

        With `max_lag`, it also waits within that time for a mark that is recent enough. A cache
        that you feed yourself has nothing to wait for, and returns true.
        """
        seconds = as_wait(timeout)
        return self._feed is None or self._feed.wait_until_current(seconds)

    def status(self) -> Status:
        """For probes and metrics. It asks no broker, and never raises."""
        adopted, max_lag = self._adoption.current, self._adoption.max_lag
        lag = reason = None
        try:
            now = self._now()
            if adopted:
                lag = max(0.0, now - adopted.mark.as_of.timestamp())
            if self._feed:
                self._feed.check()
            until = adopted.fresh_until if adopted else -math.inf
            if max_lag is not None and now > until:
                raise self._too_old(adopted, now - until, max_lag, whom="anyone")
        except Exception as error:  # Apart from a refusal, that can come from the caller's clock.
            reason = str(error) or repr(error)
        return Status(reason is None, lag, len(self._users), self._unreadable, reason)

    @property
    def unreadable_records(self) -> int:
        """How many records and marks were not understood, in whole or in part. Each is logged."""
        return self._unreadable

    def close(self) -> None:
        """Stop following. A cache that followed answers no more questions."""
        if self._feed:
            self._feed.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _look_up(
        self, user_id: UUID | str, organization: bytes | None
    ) -> tuple[Holdings, float, RoleCheck | None]:
        """What a question about this user is answered from. Raises if the cache must refuse it."""
        # An id that is spelled as a known user's needs no reading, and that is the usual case.
        if type(user_id) is str and user_id in self._users:
            user = user_id
        else:
            user = as_text("user_id", user_id)
        if feed := self._feed:
            feed.check()
        # The mark is read before the user's entry. In the other order, a mark adopted in between
        # would vouch for a snapshot that this question has not seen.
        adopted, max_lag = self._adoption.current, self._adoption.max_lag
        entry, now = self._users.get(user, _UNKNOWN_USER), self._now()
        if adopted is None and max_lag is None:
            return entry[1], now, None
        _, holdings, company, occurred_at = entry
        if company is UNKNOWN_COMPANY:
            company = organization
        if max_lag is not None and (
            adopted is None
            or now > adopted.fresh_until
            or user in adopted.users_behind
            or company in adopted.companies_behind
        ):
            until = adopted.fresh_until_for(user, company) if adopted else -math.inf
            if now > until:
                raise self._too_old(adopted, now - until, max_lag, whom="this user")
        if adopted and adopted.roles and occurred_at < adopted.made_at:
            return holdings, now, partial(adopted.still_allows, company)
        return holdings, now, None

    def _too_old(
        self, adopted: AdoptedMark | None, overdue: float, max_lag: timedelta, *, whom: str
    ) -> StaleCacheError:
        """The refusal of a cache whose mark stopped being recent enough `overdue` seconds ago."""
        limit = max_lag.total_seconds()
        if adopted and self._now() - adopted.made_at <= limit:
            cause = "the service has changes that it has not been able to publish yet"
        else:
            cause = self._why_no_newer_mark()
        vouched = f"No mark vouches for {whom}"
        if overdue < math.inf:
            vouched += f" in the last {overdue + limit:.1f} s"
        return StaleCacheError(f"{vouched}, and max_lag is {limit:g} s: {cause}.")

    def _why_no_newer_mark(self) -> str:
        return self._feed.why_no_newer_mark() if self._feed else self._adoption.obstacle()

    def _version_of(self, user: str) -> int:
        return self._users.get(user, _UNKNOWN_USER)[0]

    def _is_outdated(self, message: "Message") -> bool:
        found = peek(message.value)
        return found is not None and found["version"] <= self._version_of(found["user_id"])

    def _apply_message(self, message: "Message") -> None:
        self._apply(message.value, message)

    def _apply(self, value: Value, message: "Message | None" = None) -> bool:
        try:
            user, version, holdings, company, occurred_at, left_out = read(value)
        except UnreadableError as error:
            self._report(f"{_name(message)} is not a snapshot, and was skipped ({error}).")
            return False
        if left_out:
            self._report(
                f"{_name(message)} has {left_out} assignment(s) that this library does not "
                f"understand, which give no access (user {user}, version {version})."
            )
        with self._changed:
            # The version of a user with no access is kept too. Without it, a late duplicate of an
            # older snapshot would give their access back.
            if version <= self._version_of(user):
                return False
            self._users[user] = (version, holdings, company, occurred_at)
            self._changed.notify_all()
        return True

    def _report(self, fault: str) -> None:
        with self._changed:
            self._unreadable += 1
        log.warning(fault)


def _seconds_by(clock: Callable[[], datetime]) -> float:
    now = clock()
    if now.tzinfo is None:
        raise ValueError(f"clock must return a datetime with a time zone, not {now!r}.")
    return now.timestamp()


def _name(message: "Message | None") -> str:
    if message is None:
        return "A record"
    return f"The record at partition {message.partition}, offset {message.offset}"
