"""Settings for gunicorn, which reads this file when it is started in this folder."""

import os
import shutil
import tempfile
from pathlib import Path

from documents.settings import CATCH_UP_SECONDS
from gunicorn.arbiter import Arbiter
from gunicorn.workers.base import Worker

wsgi_app = "documents.main:app"
worker_class = "uvicorn_worker.UvicornWorker"
workers = 3
control_socket_disable = True

# The service believes the header X-User-Id, so nothing but the gateway may be able to reach it.
bind = "127.0.0.1:8000"

# A worker sends gunicorn no heartbeat until its cache has caught up. With the default of 30
# seconds, a worker that needs longer would be killed and started again, for ever.
timeout = CATCH_UP_SECONDS + 30

# The workers share their metrics through files in this folder. prometheus_client looks for the
# variable when it is imported, so it must be set before then. A reload runs this file again.
METRICS_PREFIX = "documents-metrics-"
if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix=METRICS_PREFIX)

from prometheus_client import multiprocess  # noqa: E402


def child_exit(server: Arbiter, worker: Worker) -> None:
    """Drop the metrics of a worker that has ended, so that it does not look ready for ever."""
    multiprocess.mark_process_dead(worker.pid)


def on_exit(server: Arbiter) -> None:
    """Remove the metrics folder, unless it is one that the operator chose."""
    folder = Path(os.environ["PROMETHEUS_MULTIPROC_DIR"])
    if folder.name.startswith(METRICS_PREFIX):
        shutil.rmtree(folder, ignore_errors=True)
