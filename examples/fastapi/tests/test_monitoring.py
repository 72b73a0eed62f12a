from documents.sample import COMPANY
from prometheus_client.parser import text_string_to_metric_families


def metric(client, name):
    families = text_string_to_metric_families(client.get("/metrics").text)
    [sample] = next(each.samples for each in families if each.name == f"access_cache_{name}")
    return sample.value


def test_a_stale_cache_makes_the_service_unready_but_leaves_it_live(client, cache):
    with cache.stale():
        assert [client.get(url).status_code for url in ("/ready", "/live")] == [503, 200]
    assert client.get("/ready").status_code == 200


def test_the_reason_is_logged_and_not_shown(client, cache, caplog):
    with cache.stale():
        reason, reply = cache.status().reason, client.get("/ready")
    assert reason in caplog.text
    assert reason not in reply.text


def test_the_metrics_follow_the_status(client, cache, user):
    cache.grant(user, "doc.read", organization_id=COMPANY)
    cache.apply(b"not a snapshot")
    assert [metric(client, name) for name in ("ready", "users", "unreadable_records")] == [1, 1, 1]
    with cache.stale():
        assert metric(client, "ready") == 0
