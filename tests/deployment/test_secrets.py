"""Logins from Secrets Manager."""

import json
import uuid
from contextlib import closing

import pytest

from functions.operate import app as operate
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.settings import Settings
from tests.support.service import context


@pytest.fixture
def instance(database):
    with closing(Environment(Settings.from_environment(database.variables()))) as environment:
        yield environment


def run(instance, command):
    return operate.run(instance, {"command": command}, context())


def sessions(database):
    return database.execute(
        "SELECT DISTINCT usename FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = 'pin-identity'"
    )


def test_an_owner_who_is_no_superuser_creates_the_login_that_the_secret_names(database, instance):
    assert run(instance, "migrate")["applied"]
    assert "error" not in run(instance, "status")
    assert (database.application,) in sessions(database)


def test_a_warm_instance_survives_the_rotation_of_both_passwords(database, instance):
    run(instance, "migrate")
    run(instance, "status")

    database.rotate(database.application)
    database.rotate(database.owner)
    instance.database().close()

    assert "error" not in run(instance, "status")
    assert run(instance, "migrate")["applied"] == []


def test_a_kafka_login_is_cached_until_a_fresh_one_is_asked_for(aws):
    secrets, name = aws("secretsmanager"), f"kafka-{uuid.uuid4()}"
    old, new = (json.dumps({"username": "pin", "password": word}) for word in ("old", "new"))
    variables = {
        "PIN_DATABASE_URL": "postgresql://",
        "PIN_KAFKA_BOOTSTRAP_SERVERS": "127.0.0.1:9096",
        "PIN_KAFKA_AUTH": "scram",
        "PIN_KAFKA_SECRET_ARN": secrets.create_secret(Name=name, SecretString=old)["ARN"],
    }
    options = Environment(Settings.from_environment(variables)).kafka_options
    options()
    secrets.put_secret_value(SecretId=name, SecretString=new)

    assert [options(fresh)["sasl_plain_password"] for fresh in (False, True)] == ["old", "new"]


@pytest.mark.parametrize("text", ["hunter2", '["hunter2"]', '{"password": "hunter2"}'])
def test_a_secret_that_is_no_login_is_refused_and_not_quoted(database, instance, aws, text):
    aws("secretsmanager").put_secret_value(SecretId=database.application, SecretString=text)

    detail = run(instance, "migrate")["error"]["detail"]

    assert "a username and a password" in detail
    assert "hunter2" not in detail


def test_a_missing_secret_fails_the_migration_before_it_changes_anything(database, instance, aws):
    aws("secretsmanager").delete_secret(SecretId=database.owner, ForceDeleteWithoutRecovery=True)

    assert "secret could not be read" in run(instance, "migrate")["error"]["detail"]
    assert database.execute("SELECT to_regnamespace('identity')") == [(None,)]
