"""`scopes` and `allows` agree with each other, and with the rule that the service decides by."""

from datetime import timedelta
from itertools import product
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pin_identity_consumer import AccessCache, Scopes, StaleCacheError
from pin_identity_consumer._adoption import Adoption, Position
from pin_identity_consumer._holdings import CROWD
from pin_identity_consumer.decision import Entitlement, allowing
from pin_identity_consumer.marks import Behind, NarrowedRole
from pin_identity_consumer.scopes import Path, Scope, ScopeType
from tests.consumer.events import COMPANY, END, GROUP, P1, P2, USER, editor, event
from tests.consumer.marks import mark

MOMENT, MINUTE = timedelta(microseconds=1), timedelta(minutes=1)
# One id serves as an organization, a group and a project, which must not be taken for each other.
ORGANIZATIONS, GROUPS, PROJECTS = [COMPANY, UUID(int=0)], [GROUP, COMPANY], [P1, COMPANY]
ROLES, PERMISSIONS = ["editor", "reader"], ["doc.edit", "doc.read"]
UNHELD = UUID(int=7)


def test_scopes_lists_the_groups_and_projects_as_uuids():
    cache = AccessCache(clock=lambda: END)
    cache.apply(event(1, editor(group=GROUP), editor(project=P1), editor(project=P2, until=END)))
    found = cache.scopes(str(USER), "Doc.Edit", organization_id=str(COMPANY))
    assert (found.everywhere, found.project_group_ids, found.project_ids) == (False, {GROUP}, {P1})
    assert found


def test_a_role_on_the_organization_is_everywhere_in_it_and_nowhere_else():
    cache = AccessCache()
    cache.apply(event(1, editor(), editor(project=P1)))
    assert cache.scopes(USER, "doc.edit", organization_id=COMPANY) == Scopes(everywhere=True)
    for elsewhere in UNHELD, None:
        assert not cache.scopes(USER, "doc.edit", organization_id=elsewhere)
    assert cache.scopes(UNHELD, "doc.edit", organization_id=COMPANY) == Scopes()


one_of = st.sampled_from
permission_lists = st.lists(one_of(PERMISSIONS), unique=True)
scopes = st.one_of(
    st.builds(
        Scope, st.just(ScopeType.PROJECT), one_of(ORGANIZATIONS), st.none(), one_of(PROJECTS)
    ),
    st.builds(
        Scope, st.just(ScopeType.PROJECT_GROUP), one_of(ORGANIZATIONS), one_of(GROUPS), st.none()
    ),
    st.builds(Scope, st.just(ScopeType.ORGANIZATION), one_of(ORGANIZATIONS), st.none(), st.none()),
    st.just(Scope(ScopeType.PLATFORM)),
)
assignments = st.tuples(one_of(ROLES), scopes, one_of([None, END - MOMENT, END, END + MOMENT]))
# More assignments in one scope than the cache looks through one by one.
crowds = scopes.flatmap(
    lambda scope: st.lists(assignments, min_size=CROWD + 1, max_size=CROWD + 3).map(
        lambda held: [(role, scope, end) for role, _, end in held]
    )
)
owners = one_of([*ORGANIZATIONS, None])
narrowed = st.fixed_dictionaries(
    {"company_id": owners, "role_code": one_of(ROLES), "permissions": permission_lists}
).map(NarrowedRole.model_validate)
behind = st.fixed_dictionaries(
    {"company_id": owners, "user_id": one_of([USER, None]), "as_of": st.just(END - MINUTE)}
).map(Behind.model_validate)


def snapshot(held, roles):
    return {
        "userId": USER,
        "companyId": COMPANY,
        "version": 1,
        "occurredAt": END - MINUTE,
        "rolePermissions": roles,
        "activeAssignments": [
            {
                "roleCode": role,
                "scopeType": scope.type,
                "scopeIds": scope.path._asdict(),
                "expiresAt": end,
            }
            for role, scope, end in held
        ],
    }


def outcome(question, *arguments, **more):
    try:
        return question(*arguments, **more)
    except StaleCacheError:
        return "stale"


def inside(found, path):
    """What a `WHERE` clause that is built from `scopes` says of a row at this path."""
    if found == "stale":
        return found
    in_group = path.project_group_id in found.project_group_ids
    return found.everywhere or in_group or path.project_id in found.project_ids


@settings(max_examples=200)
@given(
    held=st.lists(assignments, max_size=8) | crowds,
    roles=st.fixed_dictionaries(dict.fromkeys(ROLES, permission_lists)),
    listed=st.lists(narrowed, max_size=2),
    late=st.lists(behind, max_size=1),
)
def test_scopes_allows_and_the_rule_agree_on_every_path(held, roles, listed, late):
    cache = AccessCache(clock=lambda: END)
    cache._adoption = Adoption(lambda: END, pytest.fail, max_lag=MINUTE / 2)
    cache._adoption.note_position(Position(None, {0: 0}))
    cache._adoption.offer([adopted := mark(END, roles=listed, behind=late)])
    assert cache.apply(snapshot(held, roles))

    left = {code: frozenset(names) for code, names in roles.items()}
    for role in listed:
        if role.company_id in (COMPANY, None):
            left[role.role_code] &= set(role.permissions)
    entitlements = [Entitlement(scope, left[role], end) for role, scope, end in held]
    is_behind = adopted.as_of_user(USER, COMPANY) < END

    for permission, organization in product(PERMISSIONS, [*ORGANIZATIONS, UNHELD, None]):
        found = outcome(cache.scopes, USER, permission, organization_id=organization)
        for group, project in product([*GROUPS, UNHELD, None], [*PROJECTS, UNHELD, None]):
            path = Path(organization, group, project)
            by_rule = "stale" if is_behind else any(allowing(entitlements, permission, path, END))
            allowed = outcome(cache.allows, USER, permission, **path._asdict())
            assert allowed == inside(found, path) == by_rule, (permission, path)
