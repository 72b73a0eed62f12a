"""Making, reading, adopting and revoking a company's SCIM tokens."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID, uuid4

from pin_identity.domain import limits
from pin_identity.domain.audit import EventType
from pin_identity.domain.authority import Caller
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.pages import Page, Window
from pin_identity.domain.scim_tokens import (
    NewScimToken,
    ScimToken,
    ScimTokenStatus,
    has_lapsed,
    hash_of,
    new_secret,
    of_token,
    require_to_sponsor,
    token_not_found,
)
from pin_identity.services.write.writing import WriteRequest, Written, writing
from pin_identity.store import scim_tokens
from pin_identity.store.access import PermissionCache
from pin_identity.store.database import Database


def create(db: Database, request: WriteRequest, *, name: str) -> Written[NewScimToken]:
    company_id, secret = request.caller.company, new_secret()
    with writing(db, request) as write:
        write.locks.company(company_id)
        caller = write.authorize()
        require_to_sponsor(caller)
        if scim_tokens.count_active(db, company_id) >= limits.SCIM_TOKENS_PER_COMPANY:
            most = f"at most {limits.SCIM_TOKENS_PER_COMPANY} Active SCIM tokens"
            raise Refusal(Code.TOO_MANY, f"A company can have {most}.")
        token = NewScimToken(
            token_id=uuid4(),
            company_id=company_id,
            name=name,
            status=ScimTokenStatus.ACTIVE,
            sponsor_user_id=caller.user_id,
            created_by_user_id=caller.user_id,
            created_at=write.now,
            last_used_at=None,
            ended_at=None,
            ended_by_user_id=None,
            token=None,
        )
        scim_tokens.insert(db, token, hash_of(secret))
        write.record(of_token(EventType.SCIM_TOKEN_CREATED, None, token))
        written = write.result(token, created=True)
    # The result is stored for replays, so the secret is added only after that.
    return written if request.dry_run else replace(written, resource=token.but(token=secret))


def revoke(
    db: Database, request: WriteRequest, *, token_id: UUID, comment: str | None
) -> Written[ScimToken]:
    company_id = request.caller.company
    with writing(db, request) as write:
        write.locks.company(company_id)
        caller = write.authorize()
        new = old = _find(db, token_id, company_id)
        if old.is_active:
            ended = {"ended_at": write.now, "ended_by_user_id": caller.user_id}
            new = old.but(status=ScimTokenStatus.REVOKED, **ended)
            scim_tokens.update(db, new)
            write.record(of_token(EventType.SCIM_TOKEN_REVOKED, old, new, comment))
        return write.result(new)


def adopt(
    db: Database, request: WriteRequest, *, token_id: UUID, comment: str | None
) -> Written[ScimToken]:
    company_id = request.caller.company
    with writing(db, request) as write:
        write.locks.company(company_id)
        caller = write.authorize()
        require_to_sponsor(caller)
        old = _find(db, token_id, company_id)
        if not old.is_active:
            raise Refusal(Code.SCIM_TOKEN_REVOKED, "The token was revoked. Make a new one.")
        new = old.but(sponsor_user_id=caller.user_id)
        if new != old:
            scim_tokens.update(db, new)
            write.record(of_token(EventType.SCIM_TOKEN_ADOPTED, old, new, comment))
        return write.result(new)


def read(db: Database, token_id: UUID, *, company_id: UUID) -> ScimToken:
    return _with_sponsor_lapsed(db, [_find(db, token_id, company_id)])[0]


def page(
    db: Database,
    status: ScimTokenStatus | None,
    window: Window,
    *,
    company_id: UUID,
    search: str | None = None,
) -> "Page[ScimToken]":
    found = scim_tokens.page(db, status, window, company_id=company_id, search=search)
    return found.but(items=_with_sponsor_lapsed(db, found.items))


def _find(db: Database, token_id: UUID, company_id: UUID) -> ScimToken:
    if (token := scim_tokens.find(db, token_id, company_id=company_id)) is None:
        raise token_not_found(token_id)
    return token


def _with_sponsor_lapsed(db: Database, tokens: Sequence[ScimToken]) -> list[ScimToken]:
    """A sponsor can lapse with no write, so that is worked out whenever a token is read."""
    access = PermissionCache().read(db, {token.sponsor_user_id for token in tokens})

    def is_lapsed(token: ScimToken) -> bool:
        sponsor = Caller(access[token.sponsor_user_id], token.company_id)
        return token.is_active and has_lapsed(sponsor)

    return [token.but(sponsor_lapsed=is_lapsed(token)) for token in tokens]
