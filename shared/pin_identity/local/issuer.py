"""A stand-in for the identity provider: it signs tokens with a key that only this stack trusts."""

import hashlib
import json
import time
from collections.abc import Mapping
from pathlib import Path
from uuid import UUID

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from pin_identity.local.errors import StackError
from pin_identity.local.files import write_whole
from pin_identity.runtime.jwks import TokenVerifier
from pin_identity.runtime.settings import Settings

# How many seconds a token is valid for.
LIFETIME = 12 * 60 * 60
_NAME = "pin-identity-local"


class Issuer:
    def __init__(self, key_path: Path, settings: Settings) -> None:
        if not key_path.exists():
            write_whole(key_path, _new_key())
        try:
            key = serialization.load_pem_private_key(key_path.read_bytes(), password=None)
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, rsa.RSAPrivateKey):
            raise StackError(f"{key_path} is damaged. Delete it, and `up` makes a new key.")
        self._key = key
        self._settings = settings

    def key_set(self) -> dict[str, object]:
        key = {**RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True), "kid": _NAME}
        return {"keys": [key]}

    def verifier(self) -> TokenVerifier:
        return TokenVerifier(jwks=json.dumps(self.key_set()), issuer=_NAME)

    def session_secret(self) -> str:
        """The console's secret. It comes from the key, so that sessions outlive a restart."""
        return hashlib.sha256(f"console:{self._key.private_numbers().d:x}".encode()).hexdigest()

    def user_token(
        self, user_id: UUID | str, company_id: UUID | str | None, **claims: object
    ) -> str:
        settings = self._settings
        usual = {"aud": settings.jwt_audience, settings.jwt_user_claim: str(user_id)}
        if company_id:
            usual[settings.jwt_company_claim] = str(company_id)
        return self.sign({**usual, **claims})

    def service_token(self, **claims: object) -> str:
        audience, scope = self._settings.jwt_service_audience, self._settings.jwt_service_scope
        return self.sign({"aud": audience, "sub": "local-service", "scope": scope, **claims})

    def sign(self, claims: Mapping[str, object]) -> str:
        now = int(time.time())
        whole = {"iss": _NAME, "iat": now, "exp": now + LIFETIME, **claims}
        return jwt.encode(whole, self._key, algorithm="RS256", headers={"kid": _NAME})


def _new_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return pem.decode()
