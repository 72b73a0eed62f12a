"""Making one write for each of several rows, and keeping what came of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pin_identity.client.errors import Refused, Unavailable
from pin_identity.console import refusals
from pin_identity.console.forms import Form

Row = TypeVar("Row")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcomes(Generic[Row, Result]):
    done: list[tuple[Row, Result]] = field(default_factory=list)
    refused: list[tuple[Row, Refused]] = field(default_factory=list)

    @property
    def lines(self) -> list[tuple[Row, str | None]]:
        """Each row with why it was refused, or None. Those that were refused come first."""
        reasons = [(row, refusals.explain(refused)) for row, refused in self.refused]
        return [*reasons, *((row, None) for row, _result in self.done)]

    def refuse_if_alike(self, form: Form) -> bool:
        """If every row was refused for one reason, the fault is the form's, so say it there."""
        reasons = {tuple(refusals.by_field(refused, form.fields)) for _row, refused in self.refused}
        if self.done or len(reasons) != 1:
            return False
        for name, message in reasons.pop():
            form.refuse(name, message)
        return True


def attempt(rows: Iterable[Row], write: Callable[[Row], Result]) -> Outcomes[Row, Result]:
    """One refusal does not stop the rest. An outage does, and sending the form again resumes."""
    outcomes: Outcomes[Row, Result] = Outcomes()
    for row in rows:
        try:
            outcomes.done.append((row, write(row)))
        except Unavailable:
            raise
        except Refused as refused:
            outcomes.refused.append((row, refused))
    return outcomes
