"""Whatever is on the marks topic or the receipts topic is either usable or unreadable."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

from hypothesis import given, settings
from hypothesis import strategies as st

from pin_identity.domain.delivery import Instance, judge
from pin_identity_consumer._adoption import Adoption, Position
from pin_identity_consumer.errors import UnreadableError
from pin_identity_consumer.marks import Mark, Receipt, parse

ID, NOW = UUID(int=1), datetime(2030, 1, 31, 10, tzinfo=UTC)
MARK = {
    "contractVersion": 1,
    "markId": str(ID),
    "databaseId": str(ID),
    "sequence": 7,
    "madeAt": "2030-01-31T10:00:00Z",
    "asOf": "2030-01-31T09:59:59Z",
    "topicId": None,
    "offsets": {"0": 3},
    "roles": [{"companyId": str(ID), "roleCode": "editor", "permissions": ["doc.read"]}],
    "behind": [{"companyId": str(ID), "userId": str(ID), "asOf": "2030-01-31T09:00:00Z"}],
    "receipts": {"topicId": None, "offset": 1},
}
RECEIPT = {
    "contractVersion": 1,
    "name": "crm",
    "instance": "host/1/a",
    "maxLag": 30,
    "markId": str(ID),
    "closed": False,
}
edge_instants = st.sampled_from(
    [
        "0001-01-01T00:00:00+23:59",
        "1970-01-01T00:00:00Z",
        "2030-01-31T10:00:30Z",
        "2030-01-31T09:00:00",
        "9000-01-01T00:00:00Z",
        "9999-12-31T23:59:59-23:59",
    ]
)
edge_values = st.sampled_from([None, True, -1, 2**53, "", "a\0b", "crm\n", "a\ud800", [], {}])
values = edge_instants | edge_values | st.integers() | st.floats() | st.text(max_size=3)


@st.composite
def damaged(draw, value):
    """A valid value with one of its parts, at any depth, replaced."""
    if not isinstance(value, dict | list):
        return draw(values)
    place = draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
    copy = value.copy()
    copy[place] = draw(damaged(value[place]) | values)
    return copy


def test_the_samples_are_readable_before_they_are_damaged():
    assert parse(Mark, json.dumps(MARK)).sequence == 7
    assert parse(Receipt, json.dumps(RECEIPT)).max_lag == 30


@settings(max_examples=300)
@given(damaged(MARK).map(json.dumps) | st.binary())
def test_any_value_is_unreadable_or_a_mark_that_vouches_only_for_the_past(value):
    adoption = Adoption(lambda: NOW, lambda fault: None, max_lag=timedelta(seconds=30))
    adoption.note_position(Position(None, {0: 3}))
    with suppress(UnreadableError):
        adoption.offer([parse(Mark, value)])
    adopted = adoption.current
    assert adopted is None or adopted.fresh_until_for("user", None) <= NOW.timestamp() + 30


@settings(max_examples=300)
@given(damaged(RECEIPT).map(json.dumps) | st.binary())
def test_any_value_is_unreadable_or_a_receipt_that_delays_settling_by_less_than_a_day(value):
    try:
        receipt = parse(Receipt, value)
    except UnreadableError:
        return
    assert (receipt.name + receipt.instance).isprintable()
    instance = Instance(receipt.name, receipt.instance, timedelta(0, receipt.max_lag), NOW, None)
    delivery = judge(
        after=NOW,
        now=NOW,
        published=True,
        instances=[instance],
        knows_every_instance=True,
        as_of=Mark.as_of_everyone,
    )
    assert NOW < delivery.settled_by < NOW + timedelta(days=1)
