"""What is put under stress: the real handlers in worker processes, PostgreSQL and Apache Kafka."""

import json
import os
import signal
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row

from pin_identity.consumer import AccessCache
from pin_identity.local.chessboard import Chessboard
from pin_identity.local.mail import MailFolder
from pin_identity.local.postgres import Postgres
from pin_identity.local.workers import LIMITS, Function, FunctionFailed
from pin_identity_consumer.events import TOPIC
from pin_identity_consumer.kafka.reader import Reader
from tests.chaos.bystanders import Bystanders, DirectHolders, TeamMembers
from tests.chaos.link import Link
from tests.support.service import APIS, APPLICATION_LOGIN, Reply, new_id, serves
from tools.apache_kafka import ApacheKafka

WORKERS = {
    "grant_role": 4,
    "manage_directory": 2,
    "plan_access": 3,
    "handle_workflows": 3,
    "check_access": 2,
    "expire_roles": 2,
    "outbox_relay": 2,
    "run_due_work": 2,
    "send_mail": 1,
}
WRITING = ("grant_role", "manage_directory", "plan_access", "handle_workflows")
_JOBS = ("expire_roles", "outbox_relay", "run_due_work", "send_mail")
_SECONDS_BETWEEN_RUNS = 1


class System:
    """A context manager. Every connection of a worker or a consumer goes through a `Link`."""

    def __init__(self, directory):
        self.directory = directory
        self.log_path = directory / "functions.log"
        self.admin_id = new_id()
        self.job_runs = Counter()
        self.companies, self.lost_topics, self.restores = [], [], []
        self._stopping = threading.Event()

    def __enter__(self):
        with ExitStack() as stack:
            self._start_servers(stack.enter_context)
            self._start_functions(stack)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def http(self, event):
        """`None` if the worker died or timed out."""
        function = next(name for name, api in APIS.items() if serves(api, event))
        try:
            reply = self.functions[function].invoke(event)
        except FunctionFailed:
            return None
        return Reply(reply["statusCode"], reply["headers"], json.loads(reply["body"]))

    def operate(self, event):
        result = self._operate.invoke(event)
        assert "error" not in result, result
        return result

    def add_bystanders(self, random):
        one, another = random.sample(self.companies, 2)
        return Bystanders(one.add_bystanders(DirectHolders), another.add_bystanders(TeamMembers))

    def follow(self, **options):
        return AccessCache.follow(bootstrap_servers=self.bootstrap_servers, **options)

    def read_topic(self):
        with Reader({"bootstrap_servers": self.bootstrap_servers}, TOPIC) as reader:
            return [message for batch in reader.read_to_end() for message in batch]

    def kill(self, name):
        self.signal_all(name, signal.SIGKILL)

    def signal_all(self, name, number):
        for pid in self.functions[name].process_ids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def sql(self, statement, server=None):
        with self.connection(server) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def connection(self, server=None):
        """The owner's, past the link."""
        with psycopg.connect((server or self.postgres).url, autocommit=True) as connection:
            connection.row_factory = namedtuple_row
            yield connection

    def _start_servers(self, enter):
        self.database_link, self.broker_link, self.chessboard_link = (
            enter(Link()) for _ in range(3)
        )
        self.postgres = enter(Postgres(self.directory / "postgres"))
        # So that the checks can replay the audit log in the order in which it was committed.
        self.sql("ALTER SYSTEM SET track_commit_timestamp = on")
        self.postgres.stop()
        self.postgres.start()
        self.database_link.server_port = urlsplit(self.postgres.url).port

        self.bootstrap_servers = f"127.0.0.1:{self.broker_link.port}"
        advertised = {"advertised.listeners": f"PLAINTEXT://{self.bootstrap_servers}"}
        self.broker = enter(ApacheKafka(properties=advertised))
        self.broker_link.server_port = urlsplit(f"//{self.broker.bootstrap_servers}").port

        self.chessboard = enter(Chessboard())
        self.chessboard_link.server_port = urlsplit(self.chessboard.url).port
        self.mail = enter(MailFolder(self.directory / "mail"))

    def _start_functions(self, stack):
        inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") & os.environ.keys()}
        variables = (
            inherited
            | self.mail.variables
            | {
                "AWS_EC2_METADATA_DISABLED": "true",
                "PIN_DATABASE_OWNER_URL": self.postgres.url,
                "PIN_DATABASE_URL": make_conninfo(
                    self.postgres.url, port=self.database_link.port, **APPLICATION_LOGIN
                ),
                "PIN_KAFKA_BOOTSTRAP_SERVERS": self.bootstrap_servers,
                "PIN_CHESSBOARD_URL": f"http://127.0.0.1:{self.chessboard_link.port}",
                # Small, so that the two jobs share a backlog.
                "PIN_BATCH_SIZE": "5",
            }
        )
        self._operate = stack.enter_context(Function("operate", variables, self.log_path))
        self.operate({"command": "migrate"})
        self.operate({"command": "bootstrap", "userId": self.admin_id})

        self.functions = {}
        for name, workers in WORKERS.items():
            limits = LIMITS[name]._replace(workers=workers)
            url = make_conninfo(variables["PIN_DATABASE_URL"], application_name=name)
            own = variables | {"PIN_DATABASE_URL": url}
            function = Function(name, own, self.log_path, limits=limits)
            self.functions[name] = stack.enter_context(function)
        stack.callback(self._stopping.set)
        for name in _JOBS:
            for _ in range(WORKERS[name]):
                threading.Thread(target=self._schedule, args=[name], daemon=True).start()

    def _schedule(self, name):
        while not self._stopping.wait(_SECONDS_BETWEEN_RUNS):
            try:
                self.functions[name].invoke({})
                self.job_runs[f"{name} ended"] += 1
            except FunctionFailed:
                self.job_runs[f"{name} failed or was killed"] += 1
