"""What the gateway serves without a token: the OpenAPI document and its Swagger page."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from pin_identity.local.http_server import Reply

# With a validator, the page would send the document's address to swagger.io.
_PAGE = b"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pin-identity</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.min.css">
<div id="api"></div>
<script src="/docs/swagger-ui-bundle.min.js"></script>
<script>
SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null});
</script>
</html>
"""
_ASSETS = {"swagger-ui.min.css": "text/css", "swagger-ui-bundle.min.js": "text/javascript"}


def pages(document: Mapping[str, Any]) -> dict[str, Reply]:
    swagger = files("aws_lambda_powertools") / "event_handler/openapi/swagger_ui"
    return {
        "/": Reply(302, headers={"Location": "/docs"}),
        "/openapi.json": Reply.json(200, document),
        "/docs": _text(_PAGE, "text/html"),
        **{
            f"/docs/{name}": _text((swagger / name).read_bytes(), kind)
            for name, kind in _ASSETS.items()
        },
    }


def _text(body: bytes, kind: str) -> Reply:
    return Reply(200, body, {"Content-Type": f"{kind}; charset=utf-8"})
