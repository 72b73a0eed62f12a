"""One run of an import: plan every row in order, then send several at a time.

A run keeps no state. A rerun resumes because the service knows what is already there.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import tzinfo
from enum import StrEnum
from typing import NamedTuple, Self

from pin_identity.cli.client.connection import Json
from pin_identity.cli.client.directory import Directory
from pin_identity.cli.client.errors import DIFFERS, BadFile, Halted, Refused, Unavailable, invalid
from pin_identity.cli.client.sheet import Row

PARALLEL_REQUESTS = 4
# One row can be unlucky. When this many have met a failing service, so would the rest.
OUTAGES_TO_STOP = 8


class Outcome(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"


class Options(NamedTuple):
    dry_run: bool = False
    update: bool = False
    zone: tzinfo | None = None


class Step(NamedTuple):
    """What one row asks for."""

    # Rows that share one of these are about the same thing, and must want the same for it.
    subjects: Sequence[Hashable]
    wanted: object
    apply: Callable[[], Outcome]
    # Steps in one lane are sent in the file's order, because one can decide the next one's fate.
    lane: Hashable = None


Plan = Callable[[Directory, Options, Row], Step | Outcome]


@dataclass
class Report:
    rows: int
    results: dict[int, Outcome | Refused] = field(default_factory=dict)
    stopped: str | None = None

    @classmethod
    def of_bad_file(cls, fault: BadFile) -> Self:
        return cls(1, {fault.line: invalid(fault.detail)})

    def summary(self, *, with_updated: bool) -> Json:
        counts = Counter(self.results.values())
        shown = [o for o in Outcome if with_updated or o is not Outcome.UPDATED]
        summary: Json = {outcome.value: counts[outcome] for outcome in shown}
        summary["failed"] = [
            {"line": line, "code": result.code, "detail": result.detail}
            for line, result in sorted(self.results.items())
            if isinstance(result, Refused)
        ]
        if self.stopped:
            summary["unfinished"] = self.rows - len(self.results)
        return summary


class Import:
    def __init__(
        self, directory: Directory, options: Options, plan: Plan, advance: Callable[[], None]
    ) -> None:
        self._directory = directory
        self._options = options
        self._plan = plan
        self._advance = advance
        self._outages: list[int] = []
        self._report = Report(0)

    def run(self, rows: Sequence[Row]) -> Report:
        self._report = Report(len(rows))
        with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
            try:
                lanes, repeats = self._plan_all(rows)
                for _ in pool.map(self._send, lanes):
                    pass
                for line, first in repeats.items():
                    if result := self._report.results.get(first):
                        changed = result in (Outcome.CREATED, Outcome.UPDATED)
                        self._record(line, Outcome.UNCHANGED if changed else result)
            except (Halted, Unavailable) as error:
                self._stop(error.message)
            except KeyboardInterrupt:
                self._stop("Interrupted.")
        return self._report

    def _plan_all(self, rows: Sequence[Row]) -> tuple[list[dict[int, Step]], dict[int, int]]:
        """The steps by lane and line, and for each row that repeats another, that one's line."""
        lanes: dict[Hashable, dict[int, Step]] = {}
        repeats = {}
        claimed: dict[Hashable, tuple[int, Step]] = {}
        for row in rows:
            step = self._plan_one(row)
            if not isinstance(step, Step):
                self._record(row.line, step)
            elif earlier := next(filter(None, map(claimed.get, step.subjects)), None):
                line, first = earlier
                if first.wanted == step.wanted:
                    repeats[row.line] = line
                else:
                    detail = f"Line {line} gives other values for the same thing. Keep one of them."
                    self._record(row.line, Refused(DIFFERS, detail))
            else:
                claimed |= dict.fromkeys(step.subjects, (row.line, step))
                lanes.setdefault(step.lane or row.line, {})[row.line] = step
        return list(lanes.values()), repeats

    def _plan_one(self, row: Row) -> Step | Outcome | Refused:
        if row.fault:
            return invalid(row.fault)
        try:
            return self._plan(self._directory, self._options, row)
        except Unavailable:
            raise  # A failed look-up would fail again for the next row.
        except Refused as refused:
            return refused

    def _send(self, lane: dict[int, Step]) -> None:
        for line, step in lane.items():
            if self._report.stopped:
                return
            try:
                self._record(line, step.apply())
            except Halted as error:
                self._stop(error.message)
            except Unavailable as error:
                self._record(line, error)
                self._outages.append(line)
                if len(self._outages) >= OUTAGES_TO_STOP:
                    self._stop(f"The service keeps failing: {error.message}")
            except Refused as refused:
                self._record(line, refused)

    def _record(self, line: int, result: Outcome | Refused) -> None:
        self._report.results[line] = result
        self._advance()

    def _stop(self, reason: str) -> None:
        self._report.stopped = self._report.stopped or reason
        self._directory.connection.cancel()
