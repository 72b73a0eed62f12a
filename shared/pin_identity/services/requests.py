"""What every requested write shares: authority under lock, idempotency and dry runs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from pin_identity.domain.audit import Actor
from pin_identity.domain.authority import Caller, Need
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.resource import Resource
from pin_identity.services.change import Change
from pin_identity.store import assignments, idempotency, locks, users
from pin_identity.store.access import PermissionCache
from pin_identity.store.database import Database, Pending
from pin_identity.store.idempotency import Key, Stored


class Reply(NamedTuple):
    status: int
    body: dict[str, Any]


class Replayed(Exception):
    """The request was carried out before. This is its first reply."""

    def __init__(self, reply: Reply) -> None:
        super().__init__("replayed")
        self.reply = reply


class Idempotency(NamedTuple):
    key: Key
    fingerprint: str

    def replay(self, stored: Mapping[Key, Stored]) -> None:
        if first := stored.get(self.key):
            if first.fingerprint != self.fingerprint:
                raise Refusal(
                    Code.KEY_REUSED, "This Idempotency-Key was used for a different request."
                )
            raise Replayed(Reply(first.status, first.body))


@dataclass(frozen=True, kw_only=True)
class Request:
    """`caller` is as of signing in. Only `Write.authorize` gives the one to decide by."""

    caller: Caller
    need: Need
    permissions: PermissionCache
    actor: Actor
    idempotency: Idempotency | None = None
    dry_run: bool = False

    @property
    def tenant(self) -> UUID | None:
        """The one company that the request can see. `None`, under /admin, is all of them."""
        return None if self.need is Need.PLATFORM else self.caller.company


class Write(Change):
    def __init__(self, db: Database, request: Request) -> None:
        super().__init__(db, request.actor)
        self._request = request
        self._locked: Pending[users.Locked | None] | None = None

    def lock_user(self, user_id: UUID) -> Pending[users.Locked | None]:
        self._locked = users.lock(self._db, user_id, within=self._request.tenant)
        return self._locked

    def authorize(self) -> Caller:
        """Call after the last lock. It reads the clock and the caller's rights as they are now.

        A repeat that raced the first request has waited for the key's lock, and ends here.
        """
        request, user_id = self._request, self._request.caller.user_id
        found = request.permissions.read(self._db, [user_id])
        keyed = request.idempotency
        stored = keyed and idempotency.find_all(self._db, keyed.key.idempotency_key, user_id)
        caller = Caller(found.get()[user_id], request.caller.company_id)
        self.now = caller.access.now
        caller.require(request.need)
        if keyed and stored:
            keyed.replay(stored.get())
        return caller

    @contextmanager
    def keeping_a_manager(self, company_id: UUID | None) -> Iterator[None]:
        """Refuse a write that takes away the last permanent manager. Hold the company's lock.

        Counting after the write needs no guess at which writes could do that. A platform
        administrator is exempt in a company, where another manager can always be appointed.
        """
        if company_id != self._request.caller.access.company_id:
            yield
            return
        had_one = assignments.has_permanent_manager(self._db, company_id)
        yield
        self.write_assignments()
        has_one = assignments.has_permanent_manager(self._db, company_id)
        if had_one.get() and not has_one.get():
            whom = "manager of the company" if company_id else "platform administrator"
            raise Refusal(
                Code.LAST_MANAGER,
                f"This would leave no Active, permanent {whom}. Appoint another one first.",
            )

    def reply(self, resource: Resource, *, created: bool = False) -> Reply:
        """Call last. The reply is stored with the change, so a repeat finds both or neither."""
        body = resource.model_dump(mode="json")
        if self.announced and self._locked and (locked := self._locked.get()):
            body["accessVersion"] = locked.access_version + 1
        reply = Reply(201 if created else 200, body)
        if keyed := self._request.idempotency:
            idempotency.insert(self._db, keyed.key, Stored(keyed.fingerprint, *reply))
        return reply


@contextmanager
def writing(db: Database, request: Request) -> Iterator[Write]:
    """A request's transaction. A dry run does all that the write does, and rolls it back."""
    write = Write(db, request)
    with write.transaction(commit=not request.dry_run):
        if keyed := request.idempotency:
            locks.idempotency_key(db, keyed.key.idempotency_key, keyed.key.user_id)
        yield write
