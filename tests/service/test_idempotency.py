from tests.support.service import new_id


def test_a_grant_needs_a_key_that_is_a_uuid(company):
    body = {"userId": company.employee.id, "roleId": company.editor, "scopeType": "Organization"}
    for headers in ({}, {"Idempotency-Key": ""}, {"Idempotency-Key": "first"}):
        reply = company.manager.post("/role-assignments", body, headers=headers)
        assert reply.outcome == (400, "ValidationError")
        assert reply["errors"][0]["field"] == "Idempotency-Key"


def test_a_repeat_may_be_spelled_another_way(company):
    key = new_id()
    first = company.manager.grant(
        company.employee, company.editor, key=key, expiresAt="2100-01-01T03:00:00+03:00"
    )
    respelled = {
        "scope_type": "organization",
        "RoleId": company.editor.upper(),
        "user_id": company.employee.id.replace("-", ""),
        "ExpiresAt": "2100-01-01T00:00:00.0000000Z",
        "comment": None,
    }

    repeat = company.manager.post("/role-assignments", respelled, key=f'"{key.upper()}"')

    assert (repeat.status, repeat.json) == (201, first.json)
    assert repeat.headers == first.headers | {"Idempotency-Replayed": "true"}


def test_a_repeat_replays_after_the_end_and_with_chessboard_down(service, company, writes_nothing):
    def grant():
        return company.manager.grant(
            company.employee, company.editor, key=key, projectId=company.p1
        )

    key = new_id()
    first = grant().ok()
    company.manager.revoke(first).ok()
    service.configure(PIN_CHESSBOARD_URL="http://127.0.0.1:1")

    with writes_nothing():
        assert grant().json == first


def test_a_key_cannot_be_reused_for_other_input_or_another_route(company):
    key = new_id()
    granted = company.manager.grant(company.employee, company.editor, key=key).ok()
    others = [
        company.manager.grant(company.employee, company.editor, key=key, comment="Other"),
        company.manager.revoke(granted, key=key),
    ]
    assert {reply.outcome for reply in others} == {(422, "IDEMPOTENCY_KEY_REUSED")}


def test_a_key_belongs_to_its_caller_and_company(service, company):
    key, other = new_id(), service.add_company()
    replies = [
        company.manager.grant(company.employee, company.editor, key=key),
        company.add_manager().grant(company.add_user(), company.editor, key=key),
        service.admin.within(company.id).grant(company.add_user(), company.editor, key=key),
        service.admin.within(other.id).grant(other.employee, other.editor, key=key),
    ]
    assert len({reply.ok()["assignmentId"] for reply in replies}) == 4


def test_a_failure_is_not_stored(service, company):
    key, project = new_id(), new_id()

    def grant():
        return company.manager.grant(company.employee, company.editor, key=key, projectId=project)

    assert grant().status == 400
    service.chessboard.put(project, company_id=company.id)
    assert grant().status == 201


def test_a_caller_who_lost_the_right_gets_no_replay(company):
    key, manager = new_id(), company.add_manager()
    manager.grant(company.employee, company.editor, key=key).ok()
    company.manager.revoke(manager.management).ok()
    assert manager.grant(company.employee, company.editor, key=key).outcome == (403, "FORBIDDEN")


def test_the_expiry_job_prunes_keys_only_after_seven_days(service, company):
    ages = {new_id(): "6 days 23 hours", new_id(): "7 days 1 hour"}
    for key, age in ages.items():
        company.manager.grant(company.add_user(), company.editor, key=key).ok()
        service.sql(
            """UPDATE identity.idempotency_keys SET created_at = now() - %s::interval
            WHERE idempotency_key = %s""",
            age,
            key,
        )

    service.expire()

    rows = service.sql("SELECT idempotency_key::text AS key FROM identity.idempotency_keys")
    assert [key in {row["key"] for row in rows} for key in ages] == [True, False]
