"""What the console calls each status of scheduled access, and why some did not start."""

from pin_identity.client.schedules import ScheduledGrant
from pin_identity.console.language import N_, _, translate_in_context
from pin_identity.domain.audit import RevokeReason
from pin_identity.domain.errors import Code
from pin_identity.domain.schedules import ScheduleStatus

# The code of a failure, or the reason for a cancellation.
_CAUSES: dict[str | None, str] = {
    Code.FORBIDDEN: N_("Its sponsor was blocked, or no longer managed the place."),
    Code.DELEGATION_EXCEEDED: N_("Its sponsor's own rights did not last long enough."),
    Code.USER_STATUS: N_("The person was blocked."),
    Code.LIMIT_REACHED: N_("The person had as many roles as one person can have."),
    Code.POLICY_VIOLATION: N_("The role's policy did not allow it."),
    Code.ROLE_ARCHIVED: N_("The role was archived."),
    Code.SCOPE_NOT_FOUND: N_("The place was deleted."),
    Code.INVALID: N_("Its end had passed before it could start."),
    RevokeReason.ROLE_ARCHIVED: N_("The role was archived."),
    RevokeReason.USER_ARCHIVED: N_("The person was offboarded."),
    RevokeReason.SCOPE_DELETED: N_("The place was deleted."),
}


def statuses() -> dict[str, str]:
    return {
        ScheduleStatus.SCHEDULED: translate_in_context("one access", "Waiting to start"),
        ScheduleStatus.FAILED: translate_in_context("one access", "Did not start"),
        ScheduleStatus.CANCELLED: translate_in_context("one access", "Cancelled"),
        ScheduleStatus.STARTED: translate_in_context("one access", "Started"),
    }


def cause(code: str | None) -> str:
    return _(_CAUSES[code]) if code in _CAUSES else ""


def why(grant: ScheduledGrant) -> str:
    """Why it failed or was cancelled, if there is more to say than that."""
    if failure := grant.failure:
        return cause(failure.code) or _(
            "The service did not accept this: %(reason)s", reason=failure.detail
        )
    return cause(grant.end_reason)
