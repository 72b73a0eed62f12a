"""What the pages of requests call each status, and how they tell an approver of a refusal."""

from pin_identity.client.errors import Refused
from pin_identity.console import refusals
from pin_identity.console.language import _, translate_in_context
from pin_identity.domain.errors import Code

# It is shown as a status, though to the API it is an Approved request whose `approval` is None.
WITHOUT_APPROVAL = "WithoutApproval"


def statuses() -> dict[str, str]:
    return {
        "Pending": translate_in_context("request", "Waiting"),
        "Approved": translate_in_context("request", "Approved"),
        WITHOUT_APPROVAL: translate_in_context("request", "Without approval"),
        "Denied": translate_in_context("request", "Denied"),
        "Cancelled": translate_in_context("request", "Cancelled"),
        "Lapsed": translate_in_context("request", "Lapsed"),
    }


def why_not_decided(refused: Refused) -> str:
    """The usual words for this code speak to the person who is asking."""
    if refused.code == Code.NOT_ELIGIBLE:
        return _("The rule that let them ask has ended, or no longer lets you approve this.")
    return refusals.explain(refused)
