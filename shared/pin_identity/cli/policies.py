"""The work of `roles policy` and `roles violations`."""

from collections.abc import Sequence
from datetime import timedelta, tzinfo
from typing import NamedTuple
from uuid import UUID

from pin_identity.cli import views
from pin_identity.cli.directory import Directory, require_company
from pin_identity.cli.errors import invalid
from pin_identity.cli.labels import Labels
from pin_identity.cli.output import Failure, counted, note
from pin_identity.cli.times import show_span
from pin_identity.client.errors import Refused
from pin_identity.client.policies import Policy, Violation
from pin_identity.client.replies import Assignment, Role

_BREACHES = {
    "maxTerm": "lasts too long",
    "commentRequired": "has no comment",
    "selfGrant": "is self-granted",
}


class Edit(NamedTuple):
    """What the options name. None leaves a rule as it is."""

    max_term: timedelta | None
    removes_max_term: bool
    comment_required: bool | None
    self_grant: bool | None
    added_conflicts: Sequence[str]
    removed_conflicts: Sequence[str]

    @property
    def is_empty(self) -> bool:
        return not any(self) and self.comment_required is None and self.self_grant is None


def change(directory: Directory, role: Role, old: Policy, edit: Edit, *, dry_run: bool) -> Policy:
    """The route replaces a whole policy, so the rules that were not named are sent back."""
    return directory.client.put_policy(
        company=directory.one_company(),
        role_id=role.role_id,
        max_term=None if edit.removes_max_term else edit.max_term or old.max_term,
        comment_required=_either(edit.comment_required, old.comment_required),
        self_grant=_either(edit.self_grant, old.self_grant),
        conflicts_with=_conflicts(directory, role, old, edit),
        dry_run=dry_run,
    )


def show(directory: Directory, role: Role, policy: Policy, action: str) -> None:
    company, labels = directory.one_company(), Labels(directory)
    rivals = {*policy.conflicts_with, *policy.listed_by}
    fields = {
        "Role": role.name,
        "Longest term": show_span(policy.max_term) if policy.max_term else "any",
        "Comment required": policy.comment_required,
        "Self-grant allowed": policy.self_grant,
        "Conflicts with": sorted(labels.role_by_id(company, each) for each in rivals),
    }
    views.show_fields(action, fields, directory, company)


def note_violations(directory: Directory, role: Role) -> None:
    """A policy ends nothing that exists, which whoever sets one may not expect."""
    if directory.may_read:
        company = directory.one_company()
        found = list(directory.client.list_violations(company=company, role_id=role.role_id))
        if found:
            note(
                f"It is broken by {counted(len(found), 'assignment')}, which it does not end. "
                f"`pin-identity roles violations --role {role.code}` lists them."
            )


def show_violations(
    directory: Directory, found: Sequence[Violation], zone: tzinfo | None, *, ids: bool
) -> None:
    labels = views.labels_for(directory, found)
    known: dict[UUID, Assignment] = {each.assignment_id: each for each in found}

    def rival(company: UUID, assignment_id: UUID) -> str:
        try:
            other = known.get(assignment_id) or directory.client.get_assignment(
                company=company, assignment_id=assignment_id
            )
        except Refused:
            return "a role that you may not see"
        return f"{labels.role(other)} ({labels.where(other)})"

    def breach(violation: Violation, rule: str) -> str:
        if rule != "conflictsWith":
            return f"{rule}: {_BREACHES[rule]}" if rule in _BREACHES else rule
        company = require_company(violation.scope_organization_id)
        rivals = [rival(company, each) for each in violation.conflicting_assignment_ids]
        return f"{rule}: {', '.join(rivals) or 'a role that you may not see'}"

    more: dict[str, Sequence[object]] = {
        "Breaks": ["; ".join(breach(each, rule) for rule in each.rules) for each in found]
    }
    if ids:
        more["Id"] = [each.assignment_id for each in found]
    views.show_assignments(found, labels, zone, action="Policies are broken by", more=more)


def _either(named: bool | None, stored: bool) -> bool:
    return stored if named is None else named


def _conflicts(directory: Directory, role: Role, old: Policy, edit: Edit) -> list[UUID]:
    company = directory.one_company()
    added = [directory.role(each, company).role_id for each in edit.added_conflicts]
    removed = set()
    for other in (directory.role(each, company) for each in edit.removed_conflicts):
        if other.role_id in added:
            raise invalid(f"The conflict with {other.code} is both added and removed.")
        if other.role_id in old.conflicts_with:
            removed.add(other.role_id)
        if other.role_id in old.listed_by:
            advice = (
                f"The policy of {other.code} lists this conflict, so it stays until you run "
                f"`pin-identity roles policy {other.code} --remove-conflict {role.code}`."
            )
            if other.role_id not in removed:
                raise Failure(f"Nothing was changed. {advice}")
            note(advice)
        elif other.role_id not in removed:
            raise Failure(f"{role.code} does not conflict with {other.code}. Nothing was changed.")
    return [each for each in dict.fromkeys([*old.conflicts_with, *added]) if each not in removed]
