"""`status` says whether a cache answers, whatever state it is in."""

import os
from datetime import datetime, timedelta

import pytest

from pin_identity_consumer import AccessCache, Status
from pin_identity_consumer._adoption import Adoption, Position
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.marks import FOREVER, Behind
from tests.consumer.events import COMPANY, END, P1, USER, answer, editor, event, eventually, follow
from tests.consumer.marks import mark, send_mark
from tests.support.kafka import add_mark_topics

SECOND = timedelta(seconds=1)


def with_marks(*marks, max_lag=30 * SECOND, now=END):
    cache = AccessCache(clock=lambda: now)
    cache._adoption = Adoption(lambda: END, pytest.fail, max_lag=max_lag)
    cache._adoption.note_position(Position(None, {0: 0}))
    cache._adoption.offer(marks)
    return cache


def test_a_cache_that_is_fed_by_hand_is_ready_and_counts_users_and_bad_records():
    cache = AccessCache()
    for value in event(1, editor()), event(2), event(1, user=P1), b"junk":
        cache.apply(value)
    assert cache.status() == Status(ready=True, lag=None, users=2, unreadable_records=1)


@pytest.mark.parametrize(
    ("marks", "max_lag", "ready", "lag"),
    [
        ([], 30 * SECOND, False, None),
        ([mark(END - 30 * SECOND)], 30 * SECOND, True, 30),
        ([mark(END - 31 * SECOND)], 30 * SECOND, False, 31),
        ([mark(END, as_of=END - 31 * SECOND)], 30 * SECOND, False, 31),
        ([mark(END, as_of=FOREVER)], 30 * SECOND, False, END.timestamp()),
        ([mark(END - 31 * SECOND)], None, True, 31),
    ],
)
def test_it_is_ready_exactly_when_it_answers(marks, max_lag, ready, lag):
    cache = with_marks(*marks, max_lag=max_lag)
    status = cache.status()
    assert (status.ready, status.lag) == (ready, lag)
    assert (answer(cache) != "stale", status.reason is None) == (ready, ready)


def test_one_companys_trouble_does_not_take_a_service_out_of_use():
    late = Behind(company_id=COMPANY, user_id=None, as_of=FOREVER)
    cache = with_marks(mark(END, behind=[late]))
    assert (cache.status().ready, cache.status().lag, answer(cache)) == (True, 0, "stale")


def test_a_clock_that_is_set_back_gives_no_negative_lag_and_a_broken_one_no_error():
    assert with_marks(mark(END), now=END - SECOND).status().lag == 0
    status = with_marks(mark(END), now=datetime.min).status()  # noqa: DTZ901
    assert (status.ready, "time zone" in status.reason) == (False, True)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_following_cache_is_not_ready_in_an_outage_after_a_fork_or_once_closed(faulty_broker):
    add_mark_topics(faulty_broker, TOPIC)
    send_mark(faulty_broker, at=END - 2 * SECOND)
    with follow(faulty_broker, max_staleness=1, max_lag=30, clock=lambda: END) as cache:
        eventually(lambda: cache.status() == Status(True, 2, users=0, unreadable_records=0))
        if not (child := os.fork()):
            os._exit(cache.status().ready or cache.wait_until_current(600))
        assert os.waitpid(child, 0)[1] == 0
        with faulty_broker.outage():
            eventually(lambda: "last current" in str(cache.status().reason))
            assert not cache.status().ready
            with pytest.raises(Exception, match="last current"):
                cache.scopes(USER, "doc.edit", organization_id=COMPANY)
        eventually(lambda: cache.status().ready)
    assert (cache.status().ready, cache.status().reason) == (False, "The cache is closed.")
