from datetime import timedelta

import pytest

from pin_identity.runtime.settings import Settings, SettingsError


def read(**variables):
    return Settings.from_environment({"PIN_DATABASE_URL": "postgresql:///identity"} | variables)


@pytest.mark.parametrize("text", ["120", "00:02:00", "0.00:02:00", "PT2M", " pt120s "])
def test_a_duration_has_three_spellings(text):
    assert read(PIN_POLLING_INTERVAL=text).polling_interval == timedelta(minutes=2)


def test_a_run_lasts_four_minutes_or_four_fifths_of_a_shorter_interval():
    intervals = ["", "600", "60"]
    durations = [read(PIN_POLLING_INTERVAL=each).expiry_run_duration for each in intervals]
    assert [duration.total_seconds() for duration in durations] == [240, 240, 48]


@pytest.mark.parametrize(
    "variables",
    [
        {"PIN_DATABASE_URL": ""},
        {"PIN_DATABASE_URL": "mysql:hunter2"},
        {"PIN_BATCH_SIZE": "0"},
        {"PIN_BATCH_SIZE": "many"},
        {"PIN_POLLING_INTERVAL": "05:00"},
        {"PIN_MAX_RUN_DURATION": "271"},
        {"PIN_MAX_RUN_DURATION": "60", "PIN_POLLING_INTERVAL": "60"},
        {"PIN_RELAY_MAX_DURATION": "151"},
        {"PIN_KAFKA_AUTH": "plain"},
        {"PIN_KAFKA_BOOTSTRAP_SERVERS": "broker"},
        {"PIN_CHESSBOARD_URL": "chessboard.internal"},
    ],
)
def test_a_wrong_setting_is_named_with_what_is_allowed(variables):
    with pytest.raises(SettingsError, match=f"^{next(iter(variables))} must be .") as raised:
        read(**variables)
    assert "hunter2" not in str(raised.value)
