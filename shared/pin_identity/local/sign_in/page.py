"""Drawing the sign-in page, in English or Russian."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from pin_identity.console.settings import ROOT
from pin_identity.local.sign_in import PATH
from pin_identity.local.sign_in.people import Offer

if TYPE_CHECKING:
    from jinja2 import Template

_HERE = files(__package__)
_WORDS = tomllib.loads((_HERE / "words.toml").read_text("utf-8"))
_LONGEST_SEARCH = 100
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    # With no-referrer, a browser would not say which page sent the form.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def choice(request: Request, offer: Offer) -> Response:
    return _render(request, 200, offer=offer, problem=None)


def problem(request: Request, name: str, status: int) -> Response:
    """`name` is a key of `problems` in words.toml."""
    return _render(request, status, offer=None, problem=name)


def stylesheet(_: Request) -> Response:
    return Response((_HERE / "page.css").read_bytes(), media_type="text/css")


def search_in(request: Request) -> str:
    # PostgreSQL refuses a NUL.
    words = request.query_params.get("search", "").replace("\0", " ").split()
    return " ".join(words)[:_LONGEST_SEARCH]


def _render(request: Request, status: int, **values: object) -> Response:
    language = _language(request)
    # What the console asked for goes along with every link and form.
    asked = {name: value for name, value in request.query_params.items() if name != "search"}
    html = _template().render(
        values,
        language=language,
        languages={code: words["language"] for code, words in _WORDS.items()},
        words=_WORDS[language],
        search=search_in(request),
        longest_search=_LONGEST_SEARCH,
        asked=asked,
        link=lambda **changes: f"{PATH}/authorize?{urlencode(asked | changes)}",
        path=PATH,
        console=ROOT,
    )
    return HTMLResponse(html, status, _HEADERS)


@cache
def _template() -> "Template":
    # Late, so that the stack's start does not wait for it.
    from jinja2 import Environment, StrictUndefined

    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return jinja.from_string((_HERE / "page.html").read_text("utf-8"))


def _language(request: Request) -> str:
    """The first known language that the console asks for, or else that the browser does."""
    wishes = request.query_params.get("ui_locales", ""), request.headers.get("accept-language", "")
    codes = [re.split("[-;]", tag)[0] for tag in re.split("[ ,]+", " ".join(wishes).lower())]
    return next((code for code in codes if code in _WORDS), "en")
