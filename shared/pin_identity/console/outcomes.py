"""Making one write for each of several rows, and keeping what came of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pin_identity.client.errors import Refused, Unavailable
from pin_identity.console import refusals
from pin_identity.console.forms import Form

Row = TypeVar("Row")
Result = TypeVar("Result")

# A refusal about one of these is the same whomever the row is for.
_SHARED_FIELDS = ("place", "start", "end", "comment")


@dataclass(frozen=True)
class Outcomes(Generic[Row, Result]):
    explain: Callable[[Refused], str]
    done: list[tuple[Row, Result]] = field(default_factory=list)
    refused: list[tuple[Row, Refused]] = field(default_factory=list)

    @property
    def lines(self) -> list[tuple[Row, str | None]]:
        """Each row with why it was refused, or None. Those that were refused come first."""
        reasons = [(row, self.explain(refused)) for row, refused in self.refused]
        return [*reasons, *((row, None) for row, _result in self.done)]

    def refuse_if_alike(self, form: Form, *, is_one_row: bool) -> bool:
        """Put the refusal on the form, if nothing was done and no row needs to be named."""
        reasons = {
            each for _row, why in self.refused for each in refusals.by_field(why, form.fields)
        }
        is_shared = len(reasons) == 1 and all(name in _SHARED_FIELDS for name, _words in reasons)
        if self.done or not (is_one_row or is_shared):
            return False
        for name, message in reasons:
            form.refuse(name, message)
        return True


def attempt(
    rows: Iterable[Row],
    write: Callable[[Row], Result],
    explain: Callable[[Refused], str] = refusals.explain,
) -> Outcomes[Row, Result]:
    """One refusal does not stop the rest. An outage does, and sending the form again resumes."""
    outcomes: Outcomes[Row, Result] = Outcomes(explain)
    for row in rows:
        try:
            outcomes.done.append((row, write(row)))
        except Unavailable:
            raise
        except Refused as refused:
            outcomes.refused.append((row, refused))
    return outcomes
