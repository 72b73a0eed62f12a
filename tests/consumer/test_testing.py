"""The cache that users put in their own tests."""

from datetime import datetime, timedelta

import pytest

from pin_identity_consumer import AccessCache, Scopes, StaleCacheError
from pin_identity_consumer.testing import CacheForTests, cache_with
from tests.consumer.events import COMPANY, END, GROUP, P1, P2, USER, can_edit, editor, event


def where(cache, permission="doc.edit", user=USER):
    return cache.scopes(user, permission, organization_id=COMPANY)


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ({}, Scopes(everywhere=True)),
        ({"project_group_id": GROUP}, Scopes(project_group_ids={GROUP})),
        ({"project_id": str(P1)}, Scopes(project_ids={P1})),
        ({"project_group_id": GROUP, "project_id": P1}, Scopes(project_ids={P1})),
    ],
)
def test_the_narrowest_id_is_the_scope(place, expected):
    cache = cache_with(USER, "doc.edit", organization_id=COMPANY, **place)
    assert isinstance(cache, AccessCache)
    assert (where(cache), where(cache, "doc.read")) == (expected, Scopes())
    assert not cache.allows(USER, "doc.edit", organization_id=None)
    assert cache.unreadable_records == 0


def test_no_organization_is_the_whole_platform():
    cache = cache_with(USER, iter(["doc.read", "Doc.Edit"]), organization_id=None)
    assert (can_edit(cache), cache.allows(USER, "doc.read", organization_id=None)) == (True, True)


def test_grants_add_up_and_a_revoke_takes_all_of_one_users():
    cache = CacheForTests()
    assert cache.grant(USER, "doc.edit", organization_id=COMPANY, project_id=P1) == 1
    assert cache.grant(str(USER), ["doc.read"], organization_id=COMPANY, project_id=P2) == 2
    assert cache.grant(P1, "doc.edit", organization_id=COMPANY) == 1
    assert (where(cache).project_ids, where(cache, "doc.read").project_ids) == ({P1}, {P2})
    assert cache.revoke(USER) == 3
    assert cache.wait_for(USER, 3, 0)
    assert (bool(where(cache)), bool(where(cache, user=P1))) == (False, True)


def test_a_revoke_is_newer_than_an_applied_snapshot():
    cache = CacheForTests()
    cache.apply(event(7, editor()))
    assert (cache.revoke(USER), can_edit(cache)) == (8, False)


def test_a_grant_ends_by_the_tests_clock():
    now = END - timedelta(seconds=1)
    cache = cache_with(USER, "doc.edit", organization_id=COMPANY, expires_at=END, clock=lambda: now)
    assert can_edit(cache)
    now = END
    assert not can_edit(cache)


def test_it_refuses_only_while_it_is_made_stale():
    cache = cache_with(USER, "doc.edit", organization_id=COMPANY)
    with cache.stale():
        for question in can_edit, where:
            with pytest.raises(StaleCacheError):
                question(cache)
        assert (cache.status().ready, cache.wait_until_current(60)) == (False, False)
    assert (can_edit(cache), cache.status().ready, cache.wait_until_current(0)) == (True,) * 3


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"user_id": "sample"}, "user_id"),
        ({"permissions": "doc.read doc.edit"}, "permissions"),
        ({"permissions": "doc.read,doc.edit"}, "permissions"),
        ({"permissions": [None]}, "permissions"),
        ({"permissions": None}, "permissions"),
        ({"project_id": 7}, "project_id"),
        ({"organization_id": None, "project_id": P1}, "organization_id"),
        ({"expires_at": datetime(2030, 1, 1)}, "expires_at"),  # noqa: DTZ001
        ({"expires_at": "tomorrow"}, "expires_at"),
    ],
)
def test_a_wrong_argument_is_named_and_changes_nothing(wrong, named):
    cache = CacheForTests()
    with pytest.raises(ValueError, match=named):
        cache.grant(**{"user_id": USER, "permissions": "a.b", "organization_id": COMPANY} | wrong)
    assert cache.status().users == 0
