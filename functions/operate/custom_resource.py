"""The CloudFormation resource that migrates before any other function is created or updated."""

import json
from collections.abc import Mapping
from typing import Any

import httpx

from functions.operate.migration import migrate
from pin_identity import telemetry
from pin_identity.domain.errors import Refusal
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.settings import SettingsError

# A whole answer may have 4,096 bytes.
_REASON_LENGTH = 500


def serve(event: Mapping[str, Any]) -> dict[str, Any]:
    """Always answer: CloudFormation would wait for an hour. Deleting the stack keeps the data."""
    status, reason = "SUCCESS", "Nothing to do."
    if event["RequestType"] != "Delete":
        try:
            reason = json.dumps(migrate(Environment.current(), with_topic=_has_new_topic(event)))
        except Exception as error:
            telemetry.error("migration failed", error)
            expected = isinstance(error, Refusal | SettingsError)
            status, reason = "FAILED", str(error) if expected else telemetry.describe(error)
    answer = {
        "Status": status,
        "Reason": reason[:_REASON_LENGTH],
        # A new id would make CloudFormation delete the "old" resource.
        "PhysicalResourceId": event.get("PhysicalResourceId", "identity-schema"),
        **{name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")},
    }
    # The URL is signed for an empty content type.
    with httpx.Client(transport=httpx.HTTPTransport(retries=3), timeout=10) as client:
        reply = client.put(
            event["ResponseURL"], content=json.dumps(answer), headers={"content-type": ""}
        )
    if reply.is_error:  # Raising has Lambda try again. The URL is a credential: keep it out.
        raise RuntimeError(f"CloudFormation's response URL answered {reply.status_code}")
    return answer


def _has_new_topic(event: Mapping[str, Any]) -> bool:
    """Other releases and their rollbacks leave Kafka alone, so its outage does not block them."""
    old = event.get("OldResourceProperties")
    return old is None or old["Topic"] != event["ResourceProperties"]["Topic"]
