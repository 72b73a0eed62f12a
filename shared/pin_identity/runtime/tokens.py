"""What a verified token's claims say: its kind, and whom it stands for."""

from collections.abc import Mapping
from enum import StrEnum
from uuid import UUID

from pin_identity.domain.errors import Code, Refusal
from pin_identity.runtime.inputs import parse_uuid
from pin_identity.runtime.settings import Settings

Claims = Mapping[str, str]


class TokenKind(StrEnum):
    USER = "user"
    SERVICE = "service"


def authorize(claims: Claims, kind: TokenKind, settings: Settings) -> None:
    """What API Gateway's authorizer for this kind of route demands of a valid token."""
    wanted = settings.jwt_audience if kind is TokenKind.USER else settings.jwt_service_audience
    if wanted not in _audiences(claims):
        raise _wrong_kind(kind)
    if kind is TokenKind.SERVICE and not _has_service_scope(claims, settings):
        raise Refusal(Code.FORBIDDEN, f"The token lacks the scope {settings.jwt_service_scope}.")


def require_kind(claims: Claims, kind: TokenKind, settings: Settings) -> None:
    """The function's own check, which holds even if a route was given the wrong authorizer."""
    if kind is TokenKind.SERVICE:
        authorize(claims, kind, settings)
    elif settings.jwt_service_audience in _audiences(claims) and (
        _has_service_scope(claims, settings) or settings.jwt_audience not in _audiences(claims)
    ):
        raise _wrong_kind(kind)


def identifier(claims: Claims, name: str) -> UUID | None:
    if name not in claims:
        return None
    try:
        return parse_uuid(claims[name])
    except ValueError:
        raise Refusal(Code.UNAUTHORIZED, f"The token's claim {name} is not a UUID.") from None


def _wrong_kind(kind: TokenKind) -> Refusal:
    return Refusal(Code.UNAUTHORIZED, f"This route takes only a {kind} token.")


def _audiences(claims: Claims) -> list[str]:
    # Cognito's access tokens have `client_id` in place of `aud`.
    return _words(claims.get("aud") or claims.get("client_id"))


def _has_service_scope(claims: Claims, settings: Settings) -> bool:
    return settings.jwt_service_scope in _words(claims.get("scope") or claims.get("scp"))


def _words(claim: str | None) -> list[str]:
    """API Gateway writes an array claim as `[a b]`."""
    return str(claim or "").strip("[]").split()
