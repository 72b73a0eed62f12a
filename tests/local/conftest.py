import os
from contextlib import ExitStack

import pytest

from pin_identity.local.workers import Function, Limits

# A handler that does what its event, or its request's X-Do header, says.
PROBE = """
import json, os, pathlib, time

def handler(event, context):
    order = event.get("headers", {}).get("x-do") or event.get("do")
    print(json.dumps({"heard": order}))
    if order == "raise":
        raise ValueError("told to")
    if order == "die":
        os._exit(1)
    if order == "hang":
        time.sleep(100)
    if order == "meet":
        place = pathlib.Path(event["place"])
        (place / context.aws_request_id).touch()
        while len(list(place.iterdir())) < event["party"]:
            time.sleep(0.01)
    return {
        "statusCode": 200,
        "headers": {"X-Function": context.function_name},
        "body": json.dumps(event),
        "pid": os.getpid(),
        "remaining": context.get_remaining_time_in_millis(),
    }
"""


@pytest.fixture(scope="session")
def task_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("task")
    for name in ("probe", "other"):
        (root / "functions" / name).mkdir(parents=True)
        (root / "functions" / name / "app.py").write_text(PROBE)
    (root / "functions" / "__init__.py").touch()
    return root


@pytest.fixture
def probe(task_root, tmp_path):
    with ExitStack() as functions:

        def start(name="probe", timeout=30, workers=1):
            limits = Limits(timeout, workers)
            function = Function(
                name, os.environ, tmp_path / "log", limits=limits, task_root=task_root
            )
            return functions.enter_context(function)

        yield start
