"""How the local stack hosts the console: its settings, and the one address at which it works."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pin_identity.console.settings import ROOT
from pin_identity.local.responses import error_response
from pin_identity.local.sign_in import CLIENT_ID, PATH
from pin_identity.runtime.settings import SettingsError

# The console gets these as well as its own, and nothing that says how to reach the database.
_SHARED = ("OTEL_", "POWERTOOLS_")


def take_variables(given: dict[str, str]) -> dict[str, str]:
    """Removes the console's own variables from those of the other functions, and returns them."""
    # PIN_CONSOLE_URL belongs to the function that sends mail.
    names = [n for n in given if n.startswith("PIN_CONSOLE_") and n != "PIN_CONSOLE_URL"]
    if "PIN_CONSOLE_ISSUER" in names:
        # Without the provider's keys, the gateway would refuse every token that the console got.
        needs = [
            ("PIN_CONSOLE_ISSUER", other) for other in ("PIN_CONSOLE_CLIENT_ID", "PIN_JWT_JWKS")
        ]
    else:
        needs = [(name, "PIN_CONSOLE_ISSUER") for name in names if "SESSION_SECRET" not in name]
    for name, needed in needs:
        if needed not in given:
            raise SettingsError(f"{name} needs {needed}.")
    shared = {name: value for name, value in given.items() if name.startswith(_SHARED)}
    return shared | {name: given.pop(name) for name in names}


def with_defaults(own: Mapping[str, str], origin: str, session_secret: str) -> dict[str, str]:
    return {
        "PIN_CONSOLE_ISSUER": origin + PATH,
        "PIN_CONSOLE_CLIENT_ID": CLIENT_ID,
        "PIN_CONSOLE_SESSION_SECRET": session_secret,
        **own,
    }


def in_front_of(gateway: ASGIApp, sign_in: ASGIApp | None, origin: str) -> ASGIApp:
    """Serves the sign-in page beside the gateway, and keeps it and the console at `origin`."""

    def choose(request: Request) -> ASGIApp:
        section = "/" + request.scope["path"].split("/")[1]
        app = {ROOT: gateway, PATH: sign_in}.get(section)
        if app is None:
            return gateway
        return app if request.headers.get("host") == urlsplit(origin).netloc else elsewhere(request)

    def elsewhere(request: Request) -> Response:
        if request.headers.get("host", "").partition(":")[0].lower() == "localhost":
            # A browser keeps cookies by host name, so a sign-in must start where it will end.
            query = request.scope["query_string"].decode()
            path = "/" + request.scope["raw_path"].decode().lstrip("/")
            return RedirectResponse(origin + path + (query and f"?{query}"))
        # Another site can point its own name at 127.0.0.1. It must not get to sign in as anyone.
        return error_response(421, f"The local console works only at {origin}{ROOT}.")

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await choose(Request(scope))(scope, receive, send)

    return serve
