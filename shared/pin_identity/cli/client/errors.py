"""The two ways in which work through the API goes wrong."""

from collections.abc import Mapping
from typing import Any

from pin_identity.cli.output import Failure
from pin_identity.domain.errors import Code

# The import's own code. Every other one is the API's.
DIFFERS = "IMPORT_DIFFERS"


class Refused(Failure):
    """One request or one row was refused. Others may still succeed."""

    def __init__(self, code: str, detail: str, body: Mapping[str, Any] | None = None) -> None:
        super().__init__(f"{detail} ({code})")
        self.code = str(code)
        self.detail = detail
        self.body = body or {}


class Unavailable(Refused):
    """The service failed, through no fault of the request."""


class Halted(Failure):
    """No further request can succeed: the service is out of reach, or the token is no good."""


class BadFile(Failure):
    """A fault at one line that puts the meaning of the whole file in doubt."""

    def __init__(self, line: int, detail: str) -> None:
        super().__init__(f"Line {line}: {detail} Nothing was imported.")
        self.line = line
        self.detail = detail


def invalid(detail: str) -> Refused:
    return Refused(Code.INVALID, detail)
