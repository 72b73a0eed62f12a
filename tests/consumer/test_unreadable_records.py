import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pin_identity.consumer import AccessCache
from tests.consumer.events import COMPANY, END, GROUP, P1, P2, USER, can_edit, editor, event


def changed(value, **fields):
    return json.dumps(json.loads(value) | fields).encode()


def warm():
    cache = AccessCache()
    cache.apply(event(1, editor()))
    return cache


NOT_SNAPSHOTS = {
    "a tombstone": None,
    "nothing": b"",
    "not JSON": b"secret",
    "not UTF-8": b'{"userId": "\xff"}',
    "a lone surrogate": '{"userId": "\ud800"}',
    "deep nesting": b"[" * 100_000,
    "a list": b"[]",
    "cut short": event(2)[:-1],
    "a huge version": event(2).replace(b'"version":2', b'"version":' + b"9" * 5000),
    "a version that is true": changed(event(2), version=True),
    "a user that is no UUID": changed(event(2), userId="secret"),
    "another kind of event": changed(event(2), eventType="secret"),
    "no list of assignments": changed(event(2), activeAssignments=None),
    "a parsed error reply": {"code": "secret", "status": 404},
    "a parsed list": [json.loads(event(2))],
    "a parsed value that JSON cannot hold": json.loads(event(2)) | {"version": object()},
    "a parsed lone surrogate": json.loads(event(2)) | {"userId": "\ud800"},
    "a parsed value that contains itself": (circle := {}) or circle.setdefault("secret", circle),
    "a number": 7,
}


@pytest.mark.parametrize("value", NOT_SNAPSHOTS.values(), ids=NOT_SNAPSHOTS)
def test_what_is_not_a_snapshot_is_counted_logged_and_changes_nothing(value, caplog):
    cache = warm()
    assert cache.apply(value) is False
    assert cache.unreadable_records == 1
    assert [(r.name, r.levelname) for r in caplog.records] == [("pin_identity.consumer", "WARNING")]
    assert "secret" not in caplog.text
    assert can_edit(cache)
    assert cache.apply(event(2))


def ids(organization=COMPANY):
    return {"organizationId": organization and str(organization)} | dict.fromkeys(
        ("projectGroupId", "projectId")
    )


@pytest.mark.parametrize(
    "strange",
    [
        {"scopeType": "Building"},
        {"scopeType": "Project", "scopeIds": ids()},
        {"scopeType": "ProjectGroup", "scopeIds": ids()},
        {"scopeIds": ids(organization=None)},
        {"expiresAt": "soon"},
        {"expiresAt": "2999-01-01T00:00:00"},
        {"expiresAt": 99_999_999_999},
        {"scopeIds": ids(organization="0x" + "a" * 30)},
        {"roleCode": "unlisted"},
    ],
    ids=str,
)
def test_a_strange_assignment_gives_nothing_and_the_rest_of_its_snapshot_counts(strange):
    cache = warm()
    value = json.loads(event(2, editor(), editor(project=P2)))
    value["activeAssignments"][0] |= strange
    assert cache.apply(json.dumps(value))
    assert cache.unreadable_records == 1
    assert (can_edit(cache, P1), can_edit(cache, P2)) == (False, True)
    assert not cache.allows(USER, "doc.edit", organization_id=COMPANY)
    assert not cache.allows(USER, "doc.edit", organization_id=None)


def test_an_end_that_is_past_the_year_9999_in_utc_is_just_far_away():
    cache = AccessCache()
    value = event(1, editor(until=END)).replace(
        b'"expiresAt":"2030-01-31T18:00:00Z"', b'"expiresAt":"9999-12-31T23:59:59-12:00"'
    )
    assert b"9999" in value
    assert (cache.apply(value), can_edit(cache), cache.unreadable_records) == (True, True, 0)


def test_new_fields_and_reasons_are_tolerated():
    cache = warm()
    assert cache.apply(changed(event(2), changeReason="Reorganized", region={"a": [1]}))
    assert (can_edit(cache), cache.unreadable_records) == (False, 0)


VALID = event(2, editor(project=P2, until=END), editor(group=P2))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@st.composite
def spliced(draw):
    start = draw(st.integers(0, len(VALID)))
    return VALID[:start] + draw(st.binary(max_size=4)) + VALID[start + draw(st.integers(0, 8)) :]


@st.composite
def with_one_value_replaced(draw):
    whole = json.loads(VALID)
    assignment = whole["activeAssignments"][0]
    part = draw(st.sampled_from([whole, assignment, assignment["scopeIds"]]))
    part[draw(st.sampled_from(sorted(part)))] = draw(JSON)
    return json.dumps(whole).encode()


@pytest.mark.parametrize(
    "values",
    [st.binary(), spliced(), with_one_value_replaced()],
    ids=["arbitrary", "spliced", "replaced"],
)
def test_no_value_raises_widens_access_or_stops_later_records(values):
    @given(values)
    def check(value):
        cache = AccessCache()
        assert cache.apply(value) or cache.unreadable_records == 1
        assert not can_edit(cache, P1, GROUP)
        assert not can_edit(cache, None, None)
        assert cache.apply(event(2**63 - 1, editor()))
        assert can_edit(cache)

    check()
