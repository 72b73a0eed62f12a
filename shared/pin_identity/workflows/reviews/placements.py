"""Asking about many projects within one request's time."""

import time
from collections.abc import Iterable
from uuid import UUID

from pin_identity.domain.scopes import PlacementAnswer, ScopeType
from pin_identity.services.placements import AskPlacement

_SECONDS = 8
_OUT_OF_TIME = PlacementAnswer(failure="Chessboard is too slow to place so many projects.")


def ask_each(
    ask_placement: AskPlacement, project_ids: Iterable[UUID]
) -> dict[UUID, PlacementAnswer]:
    """Once an answer fails, or time is up, the rest fail without being asked for."""
    answers, failure, deadline = {}, None, time.monotonic() + _SECONDS
    for project_id in project_ids:
        answer = answers[project_id] = failure or ask_placement(ScopeType.PROJECT, project_id)
        if answer.failure:
            failure = answer
        elif time.monotonic() > deadline:
            failure = _OUT_OF_TIME
    return answers
