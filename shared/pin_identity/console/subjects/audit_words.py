"""An audit event in words: what happened, who did it, and its details."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pin_identity.client.replies import AuditEvent
from pin_identity.console import times
from pin_identity.console.language import N_, _
from pin_identity.console.subjects.permissions import in_words
from pin_identity.domain.audit import ActorType, EventType, RevokeReason
from pin_identity.domain.directory import UserStatus
from pin_identity.domain.times import parse_duration

State = dict[str, Any]

KINDS: dict[str, str] = {
    EventType.ASSIGNMENT_GRANTED: N_("Access granted"),
    EventType.ASSIGNMENT_TERM_CHANGED: N_("End of access changed"),
    EventType.ASSIGNMENT_REVOKED: N_("Access revoked or expired"),
    EventType.GRANT_SCHEDULED: N_("Access scheduled"),
    EventType.SCHEDULED_GRANT_STARTED: N_("Scheduled access started"),
    EventType.SCHEDULED_GRANT_FAILED: N_("Scheduled access did not start"),
    EventType.SCHEDULED_GRANT_CANCELLED: N_("Scheduled access cancelled"),
    EventType.SCHEDULED_GRANT_ADOPTED: N_("Scheduled access got a new sponsor"),
    EventType.REQUEST_CREATED: N_("Access asked for"),
    EventType.REQUEST_APPROVED: N_("Request approved"),
    EventType.REQUEST_DENIED: N_("Request denied"),
    EventType.REQUEST_CANCELLED: N_("Request cancelled"),
    EventType.REQUEST_LAPSED: N_("Request lapsed"),
    EventType.ELIGIBILITY_CREATED: N_("Right to ask given"),
    EventType.ELIGIBILITY_REVOKED: N_("Right to ask ended"),
    EventType.ELIGIBILITY_ADOPTED: N_("Right to ask got a new sponsor"),
    EventType.USER_CREATED: N_("Person added"),
    EventType.USER_UPDATED: N_("Person's details changed"),
    EventType.USER_STATUS_CHANGED: N_("Person's status changed"),
    EventType.USER_ERASED: N_("Person's details erased"),
    EventType.TEAM_CREATED: N_("Team created"),
    EventType.TEAM_UPDATED: N_("Team renamed"),
    EventType.TEAM_ARCHIVED: N_("Team archived"),
    EventType.MEMBER_ADDED: N_("Joined a team"),
    EventType.MEMBER_REMOVED: N_("Left a team"),
    EventType.TEAM_GRANTED: N_("Access granted to a team"),
    EventType.TEAM_GRANT_TERM_CHANGED: N_("End of a team's access changed"),
    EventType.TEAM_GRANT_REVOKED: N_("A team's access ended"),
    EventType.ROLE_CREATED: N_("Role created"),
    EventType.ROLE_UPDATED: N_("Role changed"),
    EventType.ROLE_ARCHIVED: N_("Role archived"),
    EventType.POLICY_CHANGED: N_("Role's policy changed"),
    EventType.REVIEW_OPENED: N_("Review opened"),
    EventType.REVIEW_DECIDED: N_("Decided in a review"),
    EventType.REVIEW_CLOSED: N_("Review closed"),
    EventType.SCOPE_CREATED: N_("Project or group added"),
    EventType.SCOPE_UPDATED: N_("Project or group changed"),
    EventType.SCIM_TOKEN_CREATED: N_("SCIM token created"),
    EventType.SCIM_TOKEN_ADOPTED: N_("SCIM token got a new sponsor"),
    EventType.SCIM_TOKEN_REVOKED: N_("SCIM token revoked"),
    EventType.COMPANY_CREATED: N_("Company added"),
    EventType.COMPANY_UPDATED: N_("Company changed"),
    EventType.NOTICES_READ: N_("Notices read"),
}
_STATUSES: dict[str, str] = {
    UserStatus.ACTIVE: N_("Person made active"),
    UserStatus.BLOCKED: N_("Person blocked"),
    UserStatus.ARCHIVED: N_("Person offboarded"),
}
# Access that someone chose to end, or whose time ran out, needs no more words.
REASONS: dict[str | None, str] = {
    RevokeReason.ROLE_ARCHIVED: N_("The role was archived"),
    RevokeReason.USER_ARCHIVED: N_("The person was offboarded"),
    RevokeReason.SCOPE_DELETED: N_("The place was deleted"),
    RevokeReason.RECOVERED: N_("Done again after a restore from backup"),
    RevokeReason.LEFT_TEAM: N_("The person left the team"),
    RevokeReason.TEAM_GRANT_REVOKED: N_("The team's access was revoked"),
    RevokeReason.TEAM_ARCHIVED: N_("The team was archived"),
    RevokeReason.RELEASED: N_("The person gave it up"),
    RevokeReason.REVIEW: N_("By the decision of a review"),
}
# The log keeps which of these changed, and never their values.
_FIELDS = {
    "fullName": N_("The name changed"),
    "name": N_("The name changed"),
    "email": N_("The e-mail address changed"),
    "phone": N_("The phone number changed"),
    "projectGroupId": N_("Moved to another group"),
    "blockedBy": N_("A block was added or lifted"),
    "synced": N_("Now kept by the company's directory"),
}
_WITH_AN_END = {
    EventType.ASSIGNMENT_GRANTED,
    EventType.ASSIGNMENT_TERM_CHANGED,
    EventType.GRANT_SCHEDULED,
    EventType.TEAM_GRANTED,
    EventType.TEAM_GRANT_TERM_CHANGED,
    EventType.ELIGIBILITY_CREATED,
    EventType.REQUEST_APPROVED,
}


def what(event: AuditEvent) -> str:
    before, after = event.before or {}, event.after or {}
    if event.type == EventType.ASSIGNMENT_REVOKED:
        return _("Access expired") if event.reason == RevokeReason.EXPIRED else _("Access revoked")
    if event.type == EventType.USER_STATUS_CHANGED and after.get("status") in _STATUSES:
        return _(_STATUSES[after["status"]])
    if before and before.get("deleted") != after.get("deleted"):
        return _("Project or group deleted") if after["deleted"] else _("Project or group restored")
    # A newer service may have types that this release does not know.
    return _(KINDS[event.type]) if event.type in KINDS else event.type


def who(event: AuditEvent) -> str:
    name = event.names and event.names.actor
    if event.names and event.names.scim_token:
        return _("Directory (%(token)s)", token=event.names.scim_token)
    if event.actor_type == ActorType.USER:
        return name or _("Platform staff")
    if event.actor_type == ActorType.OPERATOR:
        return _("The service's operator")
    return _("The service, on behalf of %(name)s", name=name) if name else _("The service")


def details(event: AuditEvent) -> Iterator[str]:
    before, after = event.before or {}, event.after or {}
    yield from _dates(event, before, after)
    yield from _permissions(before, after)
    yield from _conditions(after)
    yield from (_(_FIELDS[name]) for name in after.get("changedFields", ()) if name in _FIELDS)
    if event.type == EventType.ASSIGNMENT_GRANTED and after.get("requestId"):
        yield _("On request")
    if event.type == EventType.REVIEW_DECIDED:
        yield _("Decision: keep") if after.get("decision") == "Keep" else _("Decision: revoke")
    if event.reason in REASONS:
        yield _(REASONS[event.reason])


def _dates(event: AuditEvent, before: State, after: State) -> Iterator[str]:
    def end(state: State, name: str = "expiresAt") -> str:
        return times.end(datetime.fromisoformat(state[name]) if state.get(name) else None)

    if event.type == EventType.GRANT_SCHEDULED:
        yield _("Starts %(start)s", start=times.moment(datetime.fromisoformat(after["startsAt"])))
    if event.type in _WITH_AN_END and event.type.endswith("TermChangedEvent"):
        yield f"{end(before)} → {end(after)}"
    elif event.type in _WITH_AN_END:
        yield _("Ends %(end)s", end=end(after)) if after.get("expiresAt") else end(after)
    if event.type == EventType.REVIEW_OPENED:
        yield _("Due: %(when)s", when=end(after, "dueAt"))
    if after.get("blockAt") and after["blockAt"] != before.get("blockAt"):
        yield _("To be blocked: %(when)s", when=end(after, "blockAt"))
    elif before.get("blockAt") and not after.get("blockAt"):
        has_come = datetime.fromisoformat(before["blockAt"]) <= event.occurred_at
        yield _("After their last day") if has_come else _("The last day was removed")


def _permissions(before: State, after: State) -> Iterator[str]:
    old, new = set(before.get("permissions", ())), set(after.get("permissions", ()))
    if new - old:
        yield _("Added: %(permissions)s", permissions=in_words(new - old))
    if old - new:
        yield _("Taken away: %(permissions)s", permissions=in_words(old - new))


def _conditions(after: State) -> Iterator[str]:
    """Of a request, an eligibility or a policy."""
    if after.get("term"):
        yield _("Asked for: %(term)s", term=times.term(parse_duration(after["term"])))
    if after.get("maxTerm"):
        yield _("Longest term: %(term)s", term=times.term(parse_duration(after["maxTerm"])))
    if after.get("approval", "Required") != "Required":
        yield _("No approval")
    if after.get("commentRequired"):
        yield _("A reason is required")
    if after.get("selfGrant") is False:
        yield _("Nobody may grant it to themselves")
    if after.get("conflictsWith"):
        yield _("Conflicting roles: %(number)d", number=len(after["conflictsWith"]))
    if after.get("strictDelegation"):
        yield _("Managers can give only what they hold")
