"""What the console calls each status of a person."""

from pin_identity.console.language import _
from pin_identity.domain.directory import UserStatus


def statuses() -> dict[str, str]:
    return {
        UserStatus.ACTIVE: _("Active"),
        UserStatus.INVITED: _("Invited"),
        UserStatus.BLOCKED: _("Blocked"),
        UserStatus.ARCHIVED: _("Offboarded"),
    }
