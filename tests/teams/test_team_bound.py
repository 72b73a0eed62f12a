"""What is taken from a team is under the same bound, in other services' caches, as any revoke."""

from datetime import timedelta

import pytest

from pin_identity.services.jobs import fan_out
from tests.service.wire import REFUSED, Wire, answer, comes_to_answer
from tests.teams.steps import grant, new_team, revoke, set_end


@pytest.mark.any_broker
@pytest.mark.slow
def test_a_cache_stops_allowing_within_max_lag_while_fan_out_is_pending(
    service, company, broker, monkeypatch
):
    manager = company.manager
    revoked, archived, shortened, extended = users = [company.add_user() for _ in range(4)]
    ending = {"expiresAt": service.instant(days=2)}
    grants = [grant(manager, new_team(company, u), company.editor, **ending).ok() for u in users]

    with Wire(service, broker) as wire:
        service.relay()
        cache = wire.follow(max_lag=30)
        assert [answer(cache, user) for user in users] == [True] * 4

        monkeypatch.setattr(fan_out, "next_batch", lambda *_, **__: 0)
        revoke(manager, grants[0]).ok()
        manager.post(f"/teams/{grants[1]['teamId']}/archive").ok()
        set_end(manager, grants[2], service.instant(days=1)).ok()
        set_end(manager, grants[3], None).ok()
        after = service.instant()
        service.sql("UPDATE identity.fan_out SET taken_at = taken_at - %s", timedelta(seconds=31))
        service.relay()

        stale = [(user, REFUSED) for user in (revoked, archived, shortened)]
        comes_to_answer(cache, [*stale, (extended, True)])
        assert manager.get("/delivery", userId=revoked.id, after=after)["published"] is False

        monkeypatch.undo()
        service.relay()
        comes_to_answer(cache, list(zip(users, [False, False, True, True], strict=True)))
        assert manager.get("/delivery", after=after)["settled"] is True
