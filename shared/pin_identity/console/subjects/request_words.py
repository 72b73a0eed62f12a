"""What the pages of requests call each status, and the refusals that they word differently."""

from pin_identity.client.errors import Refused
from pin_identity.console import refusals
from pin_identity.console.forms import WHOLE_FORM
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


def requesters_refusals() -> dict[str, tuple[str, str]]:
    """For `Form.refusals`. The usual words speak to a manager about someone else."""
    return {
        "conflictsWith": (
            WHOLE_FORM,
            _("This role conflicts with another one that you hold there."),
        ),
        Code.LIMIT_REACHED: (WHOLE_FORM, _("You hold as many roles as one person can.")),
        Code.TOO_MANY: (
            WHOLE_FORM,
            _("Too many of your requests are waiting. Withdraw one first."),
        ),
    }


def approvers_refusals() -> dict[str, tuple[str, str]]:
    """For `Form.refusals`. The usual words speak to the person who is asking."""
    ended = _("Their right to ask has ended, or no longer lets you approve this.")
    return {Code.NOT_ELIGIBLE: (WHOLE_FORM, ended)}


def why_not_decided(refused: Refused) -> str:
    said = approvers_refusals().get(refused.code)
    return said[1] if said else refusals.explain(refused)
