"""`revoke --wait` and `block`, on the local stack."""

import json

import httpx
import pytest

from pin_identity.cli import delivery, maintain
from tests.cli.consumers import silent_cache
from tests.cli.proxy import problem, serving

pytestmark = [pytest.mark.any_broker, pytest.mark.slow]

BRIEFLY = ["--wait", "--timeout", "0.5"]


@pytest.fixture(autouse=True)
def patient_polls(monkeypatch):
    """However short the wait, its first poll gets an answer, even on a busy machine."""
    monkeypatch.setattr(delivery, "_SHORTEST_POLL_SECONDS", 60)


def block(person):
    return ["block", "--user", person.id, "--comment", "Lost laptop"]


def may_edit(cache, company, person):
    return cache.allows(person.id, "doc.edit", organization_id=company.id)


def test_once_a_wait_has_ended_the_cache_denies(company, operator, cache):
    revoked, blocked = company.hire_editor(), company.hire_editor()
    for person in (revoked, blocked):
        assert cache.wait_for(person.id, 1, timeout=30)
        assert may_edit(cache, company, person)

    shown = company.manager.run("revoke", revoked.assignment, "--wait").stdout
    assert not may_edit(cache, company, revoked)
    assert "Settled. 1 named cache confirmed it." in shown

    result = operator.ask(*block(blocked), "--wait")
    assert not may_edit(cache, company, blocked)
    assert (result["status"], result["published"]) == ("Blocked", True)
    assert [each["state"] for each in result["delivery"]["consumers"]] == ["applied"]


def test_with_the_relay_frozen_a_wait_fails_and_the_change_stands(stack, company, operator, cache):
    revoked, blocked = company.hire_editor(), company.hire_editor()
    assert cache.wait_for(blocked.id, 1, timeout=30)

    with stack.functions["outbox_relay"].frozen():
        revoking = company.manager.run("revoke", revoked.assignment, *BRIEFLY, "--json", status=1)
        blocking = operator.run(*block(blocked), *BRIEFLY, status=1)
        assert may_edit(cache, company, blocked)

    result = json.loads(revoking.stdout)
    assert (result["status"], result["delivery"]["published"]) == ("Revoked", False)
    assert "Blocked" in blocking.stdout
    for complaint in (revoking.stderr, blocking.stderr):
        assert "It has not been published" in complaint
    operator.run(*block(blocked), "--wait")
    assert not may_edit(cache, company, blocked)


def test_without_wait_block_says_whether_it_is_published(stack, company, operator, monkeypatch):
    person = company.hire_editor()
    monkeypatch.setattr(maintain, "_PUBLISHING_SECONDS", 0.5)
    with stack.functions["outbox_relay"].frozen():
        result = operator.run(*block(person), "--json")
    assert "It has not been published" in result.stderr
    assert json.loads(result.stdout) == {
        "userId": person.id,
        "status": "Blocked",
        "accessVersion": 2,
        "published": False,
    }

    monkeypatch.setattr(maintain, "_PUBLISHING_SECONDS", 60)
    assert "Published." in operator.run(*block(person)).stdout


def test_a_pending_cache_is_named_to_an_administrator_and_counted_for_a_manager(
    stack, company, admin, monkeypatch
):
    first, second = company.hire_editor(), company.hire_editor()
    # The wait ends as soon as only the cache is missing, since no timeout would suit every machine.
    wait = delivery.wait

    def until_published(poll, **options):
        return wait(poll, **options | {"until": lambda reply: reply.published})

    monkeypatch.setattr(delivery, "wait", until_published)
    with silent_cache(stack, "billing", max_lag=600) as instance:
        named, counted = (
            actor.run("revoke", person.assignment, "--wait", status=1).stderr
            for actor, person in ((admin, first), (company.manager, second))
        )
    assert f"pending in 1 named cache: billing ({instance})." in named
    assert "pending in 1 named cache." in counted


def test_a_silent_cache_is_waited_for_until_its_max_lag_has_passed(stack, company):
    person = company.hire_editor()
    with silent_cache(stack, "billing", max_lag=1):
        result = company.manager.ask("revoke", person.assignment, "--wait")["delivery"]
    assert result["settled"]
    assert result["instances"] == {"applied": 0, "pending": 0, "refusing": 1}


def test_a_revoke_without_wait_asks_nothing_and_prints_only_the_assignment(stack, company):
    person = company.hire_editor()
    with serving(lambda _, forward: forward(), stack.info["apiUrl"]) as (url, seen):
        result = company.manager.ask("revoke", person.assignment, PIN_API_URL=url)
    assert "delivery" not in result
    assert not any(request.url.path.endswith("/delivery") for request in seen)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (httpx.Response(404, json={"message": "Not Found"}), "of an older release"),
        (problem(403, "FORBIDDEN"), "Another manager can ask"),
        (problem(500, "INTERNAL_ERROR"), "Scripted."),
    ],
)
def test_a_wait_that_cannot_find_out_still_reports_the_revoke(stack, company, reply, cause):
    def answer(request, forward):
        return reply if request.url.path.endswith("/delivery") else forward()

    person = company.hire_editor()
    with serving(answer, stack.info["apiUrl"]) as (url, _):
        words = ["revoke", person.assignment, *BRIEFLY, "--json"]
        result = company.manager.run(*words, status=1, PIN_API_URL=url)
    printed = json.loads(result.stdout)
    assert (printed["status"], printed["delivery"]) == ("Revoked", None)
    assert "The revoke is made, but it is not known to be settled." in result.stderr
    assert cause in result.stderr
