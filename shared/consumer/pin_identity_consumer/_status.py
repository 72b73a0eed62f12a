"""What a cache reports about itself."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Status:
    """The state of a cache at one moment, for probes and metrics."""

    ready: bool
    """Whether it answers. It may still refuse a user or a company whose changes are held up."""
    lag: float | None
    """Seconds since the instant that its mark vouches for, or None while it has no mark."""
    users: int
    """How many users it has a snapshot of, including those with no access."""
    unreadable_records: int
    reason: str | None = None
    """Why it is not ready. This may name brokers and topics, so log it rather than show it."""
