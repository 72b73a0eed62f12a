"""What became of each row of an import."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from pin_identity.cli.errors import invalid
from pin_identity.cli.role_losses import Loss
from pin_identity.client.errors import Refused
from pin_identity.sheets.errors import BadFile


class Outcome(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"


@dataclass
class Report:
    """Threads may share one, since each of them writes only the entries of its own lines."""

    rows: int
    # None if nothing was to be written: in a dry run, or for a file that was refused.
    import_id: str | None = None
    encoding: str | None = None
    ignored_columns: list[str] = field(default_factory=list)
    results: dict[int, Outcome | Refused] = field(default_factory=dict)
    # Why the import stopped early, if it did.
    stopped: str | None = None
    # In a dry run, what a role's holders would lose, by line.
    losses: dict[int, list[Loss]] = field(default_factory=dict)
    _warnings: dict[int, list[str]] = field(default_factory=dict)

    @classmethod
    def of_bad_file(cls, fault: BadFile) -> Self:
        return cls(1, results={fault.line: invalid(fault.detail)})

    def warn(self, line: int, detail: str) -> None:
        self._warnings.setdefault(line, []).append(detail)

    def failures(self) -> list[tuple[int, Refused]]:
        results = sorted(self.results.items())
        return [(line, result) for line, result in results if isinstance(result, Refused)]

    def warnings(self) -> list[tuple[int, str]]:
        """Those of the rows that went through."""
        lines = sorted(n for n in self._warnings if isinstance(self.results.get(n), Outcome))
        return [(line, detail) for line in lines for detail in self._warnings[line]]

    def counts(self, *, with_updated: bool) -> dict[str, int]:
        counted = Counter(self.results.values())
        shown = [o for o in Outcome if with_updated or o is not Outcome.UPDATED]
        counts = {outcome.value: counted[outcome] for outcome in shown}
        counts["failed"] = len(self.failures())
        if self.stopped:
            counts["unfinished"] = self.rows - len(self.results)
        return counts

    def as_json(self, *, with_updated: bool) -> dict[str, Any]:
        summary: dict[str, Any] = {
            **self.counts(with_updated=with_updated),
            "failed": [_failure(line, refused) for line, refused in self.failures()],
            "importId": self.import_id,
            "encoding": self.encoding,
            "ignoredColumns": self.ignored_columns,
        }
        if warnings := self.warnings():
            summary["warnings"] = [{"line": line, "detail": detail} for line, detail in warnings]
        if self.losses:
            summary["losses"] = [
                {"line": line, **loss.as_json()}
                for line, losses in sorted(self.losses.items())
                for loss in losses
            ]
        return summary


def _failure(line: int, refused: Refused) -> dict[str, object]:
    rule = {"rule": refused.rule} if refused.rule else {}
    return {"line": line, "code": refused.code, "detail": refused.detail, **rule}
