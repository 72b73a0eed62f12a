import gc
import json
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import MappingProxyType
from uuid import uuid4

import pytest

from pin_identity import consumer
from pin_identity.consumer import AccessCache
from pin_identity_consumer.events import Snapshot
from pin_identity_consumer.records import read
from tests.consumer.events import COMPANY, END, GROUP, P1, P2, USER, can_edit, editor, event

MOMENT = timedelta(microseconds=1)


@pytest.fixture
def clock():
    return [END - MOMENT]


@pytest.fixture
def cache(clock):
    return AccessCache(clock=lambda: clock[0])


def test_an_unknown_user_is_denied(cache):
    cache.apply(event(1, editor()))
    assert (can_edit(cache), can_edit(cache, user=uuid4())) == (True, False)


def test_a_role_on_the_group_outlives_the_revoke_or_end_of_one_on_its_project(cache, clock):
    cache.apply(event(1, editor(project=P1, until=END), editor(group=GROUP)))
    clock[0] = END
    assert can_edit(cache)
    cache.apply(event(2, editor(group=GROUP)))
    assert can_edit(cache)


def test_access_ends_at_its_instant_with_no_further_event(cache, clock):
    cache.apply(event(1, editor(project=P1, until=END)))
    assert can_edit(cache)
    clock[0] = END
    assert not can_edit(cache)


def test_the_default_clock_is_the_real_one():
    cache, now, hour = AccessCache(), datetime.now(UTC), timedelta(hours=1)
    cache.apply(event(1, editor(project=P1, until=now), editor(project=P2, until=now + hour)))
    assert (can_edit(cache, P1), can_edit(cache, P2)) == (False, True)


def test_a_term_changed_to_null_is_permanent_and_a_missing_term_is_not(cache, clock):
    cache.apply(event(1, editor(until=END)))
    cache.apply(event(2, editor(until=None)))
    clock[0] = END + timedelta(days=36_500)
    assert can_edit(cache)
    cache.apply(event(3, editor()).replace(b',"expiresAt":null', b""))
    assert not can_edit(cache)


def test_late_duplicates_do_not_bring_revoked_access_back(cache):
    late = event(7, editor())
    assert [cache.apply(value) for value in (event(8), late, late)] == [True, False, False]
    assert not can_edit(cache)


def test_a_group_role_follows_projects_as_they_move_and_the_role_as_it_is_edited(cache):
    created = uuid4()
    cache.apply(event(1, editor(group=GROUP)))
    assert can_edit(cache, created)
    assert not can_edit(cache, P1, group=uuid4())
    assert not can_edit(cache, P1, group=None)
    cache.apply(event(2, editor(group=GROUP), permissions=["doc.read"]))
    assert not any(can_edit(cache, project) for project in (P1, P2, created))


def test_one_users_snapshot_does_not_change_anothers_role(cache):
    other = uuid4()
    cache.apply(event(1, editor()))
    cache.apply(event(1, editor(), user=other, permissions=["doc.read"]))
    assert (can_edit(cache), can_edit(cache, user=other)) == (True, False)


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda id: id.hex,
        lambda id: id.urn,
        lambda id: id.urn.upper(),
        lambda id: str(id).upper(),
        lambda id: f"{{{id}}}",
        lambda id: f" {id}\n",
    ],
)
def test_ids_match_in_any_common_spelling(cache, spell):
    cache.apply(event(1, editor(project=P1)))
    asked = {"organization_id": spell(COMPANY), "project_group_id": spell(GROUP)}
    assert cache.allows(spell(USER), "doc.edit", **asked, project_id=spell(P1))
    assert not cache.allows(spell(USER), "doc.edit", **asked, project_id=spell(P2))


def test_permissions_match_whole_and_in_any_case(cache):
    cache.apply(event(1, editor(), permissions=["Doc.Edit"]))
    answers = [
        cache.allows(USER, permission, organization_id=COMPANY)
        for permission in ("doc.edit", "DOC.EDIT", "doc", "doc.*", "doc.edit.all", "")
    ]
    assert answers == [True, True, False, False, False, False]


@pytest.mark.parametrize(
    "form",
    [
        Snapshot.model_dump_json,
        lambda reply: json.loads(reply.model_dump_json()),
        lambda reply: MappingProxyType(json.loads(reply.model_dump_json())),
        Snapshot.model_dump,
        lambda reply: reply.model_dump(by_alias=False),
        lambda reply: reply,
    ],
    ids=["text", "parsed", "a mapping", "with UUIDs", "in snake case", "a model"],
)
def test_the_services_reply_about_a_user_can_be_applied_too(cache, clock, form):
    value = form(Snapshot.model_validate_json(event(1, editor(project=P1, until=END))))
    assert [cache.apply(value), cache.apply(value)] == [True, False]
    assert (can_edit(cache, P1), can_edit(cache, P2), cache.unreadable_records) == (True, False, 0)
    clock[0] = END
    assert not can_edit(cache, P1)


def test_a_parsed_snapshot_may_be_changed_afterwards(cache):
    parsed = json.loads(event(1, editor(), permissions=["doc.read"]))
    cache.apply(parsed)
    parsed["rolePermissions"]["editor"].append("doc.edit")
    assert not can_edit(cache)


def test_wait_for_returns_once_that_version_or_a_later_one_is_there(cache):
    cache.apply(event(1))
    assert not cache.wait_for(USER, 2, 0.01)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cache.wait_for, str(USER), 2, 60)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
        cache.apply(event(3))
        assert waiting.result(20)


def test_of_two_racing_snapshots_the_higher_stays(cache):
    """The lower one is held between its look at the version and its write."""

    class Users(dict):
        def __setitem__(self, user, entry):
            if entry[0] == 1:
                with pytest.raises(TimeoutError):
                    pool.submit(cache.apply, event(2)).result(0.2)
            super().__setitem__(user, entry)

    cache._users = Users()
    with ThreadPoolExecutor() as pool:
        cache.apply(event(1, editor()))
    assert not can_edit(cache)


def test_users_share_a_permission_set_until_none_holds_it(cache):
    users, names = [uuid4(), uuid4()], [f"only-here.{uuid4()}"]
    for user in users:
        cache.apply(event(1, editor(), user=user, permissions=names))
    [(permissions, *_)] = read(event(1, editor(), permissions=names)).holdings.values()
    shared = weakref.ref(permissions)
    del permissions
    for user in users:
        assert shared() is not None
        cache.apply(event(2, editor(), user=user))
        gc.collect(1)
    assert shared() is None


def test_the_public_names_are_the_listed_ones():
    assert consumer.__all__ == ["AccessCache", "Scopes", "StaleCacheError", "Status", "testing"]
    public = {name for name in dir(AccessCache()) if not name.startswith("_")}
    assert public == {
        "allows",
        "apply",
        "close",
        "follow",
        "scopes",
        "status",
        "unreadable_records",
        "wait_for",
        "wait_until_current",
    }


def test_importing_loads_no_database_or_aws_library():
    program = "import sys, pin_identity.consumer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = {"aws_lambda_powertools", "boto3", "botocore", "httpx", "opentelemetry", "psycopg"}
    assert "pin_identity.consumer" in loaded
    assert heavy.isdisjoint(loaded)
