"""A deadline here is an instant on the monotonic clock."""

import time


def seconds_until(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())
