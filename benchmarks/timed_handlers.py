"""Invoke the handlers of the source tree that is named, and time each call.

A line of input is `[function, event]`. A line of output is the reply, the milliseconds that it
took, and its round trips to the database. This also runs in an earlier commit's own Python.
"""

import json
import os
import sys
import time
from importlib import import_module
from types import SimpleNamespace
from unittest import mock

from pin_identity.store import database


def main():
    sys.path.insert(0, sys.argv[1])
    # The handlers log to stdout.
    results = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    context = SimpleNamespace(aws_request_id="bench", get_remaining_time_in_millis=lambda: 300_000)
    with mock.patch.object(database, "_send", wraps=database._send) as send:
        for line in sys.stdin:
            function, event = json.loads(line)
            handler = import_module(f"functions.{function}.app").handler
            send.reset_mock()
            started = time.perf_counter()
            reply = handler(event, context)
            milliseconds = (time.perf_counter() - started) * 1000
            print(json.dumps([reply, milliseconds, send.call_count]), file=results, flush=True)


if __name__ == "__main__":
    main()
