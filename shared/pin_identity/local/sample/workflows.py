"""Playing the story's eligibilities, requests and reviews."""

from uuid import UUID

from pin_identity.domain.access_requests import RequestStatus
from pin_identity.domain.authority import Need
from pin_identity.domain.reviews import ItemDecision, Verdict
from pin_identity.local.sample.cast import Cast
from pin_identity.local.sample.story import DecisionStep, EligibilityStep, RequestStep, ReviewStep
from pin_identity.store.database import clock
from pin_identity.workflows.requests import asking, deciding, eligibilities
from pin_identity.workflows.reviews import closing, opening
from pin_identity.workflows.reviews import deciding as reviewing

WorkflowStep = EligibilityStep | RequestStep | ReviewStep | DecisionStep


class Workflows:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._requests: dict[str, UUID] = {}
        self._reviews: dict[str, UUID] = {}

    def take(self, step: WorkflowStep) -> None:
        match step:
            case EligibilityStep():
                self._make_eligible(step)
            case RequestStep(action="ask"):
                self._ask(step)
            case RequestStep():
                self._answer(step)
            case ReviewStep(action="open"):
                self._open(step)
            case ReviewStep():
                self._close(step)
            case DecisionStep():
                self._decide(step)

    def _make_eligible(self, step: EligibilityStep) -> None:
        cast = self._cast
        wanted = eligibilities.WantedEligibility(
            user_id=cast.people[step.user] if step.user else None,
            team_id=cast.teams[step.team] if step.team else None,
            role_id=cast.roles[step.role],
            scope=cast.scopes[step.scope],
            max_term=step.max_term,
            approval=step.approval,
            approver_user_ids=[],
            expires_at=None,
            comment=step.comment,
        )
        eligibilities.create(*cast.asking(step.by, Need.MANAGE), wanted)

    def _ask(self, step: RequestStep) -> None:
        cast = self._cast
        assert step.role, "A request is for a role."
        assert step.term, "A request is for a term."
        asked = asking.ask(
            *cast.asking(step.by, Need.ANY_USER),
            role_id=cast.roles[step.role],
            scope=cast.scopes[step.scope],
            term=step.term,
            comment=step.comment,
        )
        self._requests[step.user] = asked.resource.request_id

    def _answer(self, step: RequestStep) -> None:
        """An approved term runs from the present, so the step says until when instead."""
        cast, request_id = self._cast, self._requests[step.user]
        by = cast.asking(step.by, Need.ANY_USER)
        if step.action == "approve":
            term = step.until - clock(cast.db) if step.until else None
            deciding.approve(*by, request_id=request_id, term=term, comment=step.comment)
        else:
            deciding.turn_down(
                *by, request_id=request_id, status=RequestStatus.DENIED, comment=step.comment
            )

    def _open(self, step: ReviewStep) -> None:
        cast = self._cast
        assert step.until, "A review has a day on which it is due."
        wanted = opening.WantedReview(
            name=step.name,
            due_at=cast.acceptable(step.until),
            if_unanswered=Verdict.KEEP,
            reviewer_user_ids=[],
            role_id=cast.roles[step.role] if step.role else None,
            scope=cast.scopes[step.scope],
        )
        opened = opening.open_review(*cast.asking(step.by, Need.MANAGE_ALL), wanted)
        self._reviews[step.name] = opened.resource.review_id

    def _decide(self, step: DecisionStep) -> None:
        """It is about all that the user holds in the review."""
        cast, review_id = self._cast, self._reviews[step.review]
        items = cast.db.query(
            """SELECT item_id FROM identity.review_items
            WHERE review_id = %(review_id)s AND user_id = %(user_id)s""",
            lambda rows: [row["item_id"] for row in rows],
            review_id=review_id,
            user_id=cast.people[step.user],
        )
        decisions = [
            ItemDecision(item_id=item_id, decision=step.decision, comment=step.comment)
            for item_id in items
        ]
        reviewing.decide(
            *cast.asking(step.by, Need.ANY_USER), review_id=review_id, decisions=decisions
        )

    def _close(self, step: ReviewStep) -> None:
        by = self._cast.asking(step.by, Need.MANAGE_ALL)
        closing.close(*by, review_id=self._reviews[step.name], comment=None)
