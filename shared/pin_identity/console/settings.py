"""What the console needs to know about its deployment."""

from dataclasses import dataclass, field
from typing import Literal

# Every address of the console starts with this.
ROOT = "/console"
# The identity provider sends people back to this address, so it must be registered there.
CALLBACK = f"{ROOT}/callback"


@dataclass(frozen=True, kw_only=True)
class ConsoleSettings:
    # Where both the console and the API are reached, such as https://id.example.com.
    origin: str
    # The OpenID Connect provider, and the console's registration with it.
    issuer: str
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    scopes: str = "openid"
    # Which of the provider's tokens the API takes.
    token: Literal["access", "id"] = "access"
    # Random text from which the key of the cookies is made. Changing it signs everyone out.
    session_secret: str = field(repr=False)
