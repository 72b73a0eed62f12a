import json
from itertools import count
from types import SimpleNamespace
from uuid import uuid4

import httpx
import psycopg
import pytest
from typer.testing import CliRunner

from pin_identity.cli import app
from pin_identity.client import connection
from pin_identity.consumer import AccessCache
from tests.cli.consumers import consumer_names
from tests.cli.proxy import serving
from tests.support.stack import eventually


class Person:
    """Someone at a terminal, with their token in the environment."""

    def __init__(self, stack, folder, user_id, company_id=None):
        self.id = user_id
        self.environment = {
            "PIN_API_URL": stack.info["apiUrl"],
            "PIN_TOKEN": stack.token(user_id, company_id),
        }
        self._folder = folder

    def run(self, *arguments, status=0, typed=None, **environment):
        result = CliRunner().invoke(
            app,
            list(map(str, arguments)),
            input=typed,
            env=self.environment | environment,
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        return result

    def ask(self, *arguments, **settings):
        return json.loads(self.run(*arguments, "--json", **settings).stdout)

    def file(self, *lines):
        path = self._folder / f"{uuid4()}.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    def imports(self, kind, *lines, options=(), **settings):
        return self.ask("import", kind, self.file(*lines), *options, **settings)


class Operator(Person):
    """Someone at a terminal on the machine that runs the local stack. They need no token."""

    def __init__(self, stack):
        self.environment = {"PIN_DATA_DIR": str(stack.data_dir.path)}


class Company:
    """A new company with a manager, a role `editor`, and a group of two projects."""

    def __init__(self, stack, folder):
        self._stack, self._folder, self._numbers = stack, folder, count(1)
        self.id, self.group, self.first, self.second = (str(uuid4()) for _ in range(4))
        stack.chessboard.put(self.group, company_id=self.id, type="ProjectGroup")
        for project in (self.first, self.second):
            stack.chessboard.put(project, company_id=self.id, project_group_id=self.group)
        self._administer("PUT", f"/admin/companies/{self.id}", {"name": "C", "type": "Developer"})
        self.manager = self.hire()
        grant = {
            "userId": self.manager.id,
            "roleId": "00000000-0000-4000-8000-000000000003",
            "scopeType": "Organization",
        }
        self._administer("POST", "/admin/role-assignments", grant)
        role = {"code": "editor", "name": "Editor", "permissions": ["doc.edit"]}
        self.call("POST", "/roles", role)

    def hire(self, name="Сотрудник", email=None):
        person = Person(self._stack, self._folder, str(uuid4()), self.id)
        person.email = email or f"user{next(self._numbers)}@{self.id[:8]}.example"
        user = {"companyId": self.id, "fullName": name, "email": person.email}
        self._administer("PUT", f"/admin/users/{person.id}", user)
        return person

    def hire_editor(self, name="Сотрудник"):
        """A new user who holds `editor` in the whole company, by the id in their `assignment`."""
        person = self.hire(name)
        granted = self.manager.ask("grant", "--user", person.id, "--role", "editor")
        person.assignment = granted["assignmentId"]
        return person

    def name_scopes(self):
        """Tell the catalog that the group is North, and its projects Riverside and Hilltop."""
        self.put_scope("North", self.group, type="ProjectGroup")
        self.put_scope("Riverside", self.first, projectGroupId=self.group)
        self.put_scope("Hilltop", self.second, projectGroupId=self.group)

    def put_scope(self, name, scope_id=None, **fields):
        """A project, unless `type` says otherwise, in the catalog and in chessboard."""
        scope_id = scope_id or str(uuid4())
        scope = {"companyId": self.id, "type": "Project", "name": name, **fields}
        self._stack.chessboard.put(
            scope_id,
            company_id=self.id,
            type=scope["type"],
            project_group_id=scope.get("projectGroupId"),
        )
        self._administer("PUT", f"/admin/scopes/{scope_id}", scope)
        return scope_id

    def grant(self, person, role="editor", *options):
        """The new assignment, granted by the manager."""
        return self.manager.ask("grant", "--user", person.id, "--role", role, *options)

    def team(self, name, *members):
        """A new team with those people in it."""
        team = self.call("POST", "/teams", {"name": name})
        for member in members:
            self.call("POST", f"/teams/{team['teamId']}/members", {"userId": member.id})
        return team

    def waiting(self):
        return self.call("GET", "/scheduled-grants?status=Scheduled")["items"]

    def call(self, method, path, body=None):
        """The API itself, as the manager."""
        return _call(self._stack, self.manager.id, self.id, method, path, body)

    def held_by(self, person):
        return self.call("GET", f"/role-assignments?userId={person.id}&status=Active")["items"]

    def users(self):
        return {user["email"]: user for user in self.call("GET", "/companies/my/users")["items"]}

    def _administer(self, method, path, body):
        _call(self._stack, self._stack.info["platformAdminId"], None, method, path, body)


def _call(stack, user_id, company_id, method, path, body):
    headers = {
        "Authorization": f"Bearer {stack.token(user_id, company_id)}",
        "Idempotency-Key": str(uuid4()),
    }
    url = f"{stack.info['apiUrl']}/api/v1{path}"
    # Plain HTTP needs no certificates, and loading them would take longer than the request.
    settings = {"verify": False, "trust_env": False, "timeout": 35}
    reply = httpx.request(method, url, json=body, headers=headers, **settings)
    assert reply.is_success, reply.text
    return reply.json()


@pytest.fixture
def company(stack, tmp_path):
    return Company(stack, tmp_path)


@pytest.fixture
def named(company):
    """A company whose group and projects have names."""
    company.name_scopes()
    return company


@pytest.fixture
def other_company(stack, tmp_path):
    return Company(stack, tmp_path)


@pytest.fixture
def admin(stack, tmp_path):
    return Person(stack, tmp_path, stack.info["platformAdminId"])


@pytest.fixture
def operator(stack):
    return Operator(stack)


@pytest.fixture
def cache(stack):
    """A cache named `crm` that follows the stack's topic, and that the service knows of."""
    with AccessCache.follow(
        bootstrap_servers=stack.info["kafkaBootstrapServers"],
        api_version=stack.info["kafkaApiVersion"],
        topic=stack.settings.kafka_topic,
        name="crm",
        max_lag=600,
        timeout=60,
    ) as following:
        eventually(lambda: "crm" in consumer_names(stack))
        yield following
    eventually(lambda: "crm" not in consumer_names(stack))


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(connection, "PAUSES", (0, 0))


@pytest.fixture
def store_address(stack):
    """Write a user's address straight into the database, uncleaned, as release 0.1 stored it."""

    def store(person, address):
        with psycopg.connect(stack.info["databaseUrl"]) as db:
            db.execute(
                "UPDATE identity.users SET email = %s, folded_email = %s WHERE user_id = %s",
                [address, address and address.casefold(), person.id],
            )
        person.email = address
        return person

    return store


@pytest.fixture
def watched(stack):
    """The API behind a proxy: its `url`, and `writes()` for the requests that were not a GET."""
    with serving(lambda _, forward: forward(), stack.info["apiUrl"]) as (url, seen):
        yield SimpleNamespace(url=url, writes=lambda: [r for r in seen if r.method != "GET"])
