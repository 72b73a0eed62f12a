"""The HTTP handlers in a process that the kernel stops if a request takes too much.

It reads a JSON line `[function, event]` from stdin, and writes the reply as a line to stderr.
"""

import json
import math
import pkgutil
import resource
import sys
import time

MEMORY_BYTES = 256 * 2**20
CPU_SECONDS_PER_REQUEST = 1


def main():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    _, most = resource.getrlimit(resource.RLIMIT_CPU)
    for line in sys.stdin:
        function, event = json.loads(line)
        resource.setrlimit(resource.RLIMIT_CPU, (most, most))
        handler = pkgutil.resolve_name(f"functions.{function}.app:handler")
        # The kernel counts whole seconds.
        allowed = math.ceil(time.process_time()) + CPU_SECONDS_PER_REQUEST
        resource.setrlimit(resource.RLIMIT_CPU, (allowed, most))
        print(json.dumps(handler(event, None)), file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
