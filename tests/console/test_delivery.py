from datetime import UTC, datetime, timedelta

from pin_identity.client.api import Client
from pin_identity.client.replies import Delivery


def test_each_state_of_a_delivery_is_told_as_it_is(company, tab, monkeypatch):
    page = tab(company.manager)

    def told(*, seconds_ago=0, published=True, settled=False, by=None, counts=(0, 0, 0)):
        reply = {
            "after": datetime.now(UTC) - timedelta(seconds=seconds_ago),
            "published": published,
            "settled": settled,
            "settledBy": by,
            "instances": dict(zip(("applied", "pending", "refusing"), counts, strict=True)),
        }
        monkeypatch.setattr(Client, "delivery", lambda *_, **__: Delivery.model_validate(reply))
        text = page.open("/access/delivery").text
        assert ("Check again" in text) != settled
        return text

    assert "longer than usual" not in told(published=False)
    assert "may still allow" in told(published=False, seconds_ago=60)
    assert "not known whether every service" in told(seconds_ago=60, counts=(2, 0, 0))
    waiting = told(by="2099-01-31T10:00:01.2Z", counts=(2, 1, 0))
    assert "Waiting: 2 of 3 services have confirmed" in waiting
    assert "by 31 Jan 2099, 10:00:02 at the latest" in waiting
    assert "1 has not answered in time" in told(settled=True, counts=(2, 0, 1))
    unconfirmed = told(settled=True)
    assert "No service is set up to report back" in unconfirmed
    assert "in effect" not in unconfirmed


def test_checking_again_asks_about_the_same_person_and_instant(company, tab, api):
    company.manager.revoke(company.manager.grant(company.employee, company.editor).ok()).ok()
    page = tab(company.manager)
    page.open("/access/delivery", user_id=company.employee.id, back="/console/people")
    polled = page.page.select_one("[data-delivery]")["data-delivery"]

    assert "Waiting: Sending to the other services" in page.follow("Check again").text
    assert api.calls[-1].url.params["userId"] == company.employee.id
    assert page.page.select_one("[data-delivery]")["data-delivery"] == polled
    assert page.follow("Done").title == "People"

    part = page.request("GET", polled, headers={"x-from-script": "1"}).page
    assert part.ol
    assert not part.main
    page.open("/access/delivery", after="yesterday", status=400)
    assert tab(company.employee).open("/access/delivery").address == "/console"
