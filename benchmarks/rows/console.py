"""The console's pages in a large company, each beside itself in a company a tenth of that size.

The console calls the real handlers in this process, so a page's time is all of the console's and
the API's work, and none of the network's. Besides the seeded assignments, a company has a team of
a tenth of its people, an open review of everyone, and a request and a scheduled grant for each 300.
"""

import statistics
import time
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

from starlette.testclient import TestClient

from benchmarks import workload
from benchmarks.figures import Figure
from pin_identity.console.app import create_app
from tests.console.tab import MOST_CALLS, SETTINGS, Api, Tab
from tests.support import seed
from tests.support.service import Service, new_id

HEAVIEST_KB = 150
_STAFF, _TEAM_ROLE = (seed.role_id(seed.LARGE, code) for code in ("staff", "team-5"))
_PERSON = seed.user_id(seed.LARGE, 40)
_GROUP, _PROJECT = seed.group_id(seed.LARGE, 0), seed.project_id(seed.LARGE, 0)
_JOIN_TEAM = """
    INSERT INTO identity.team_members (team_id, user_id, company_id, added_at)
    SELECT %s, user_id, company_id, created_at FROM identity.users
    WHERE company_id = %s ORDER BY created_at LIMIT %s"""


def measure(bench):
    with ExitStack() as stack:
        sizes = bench.scale.users // 10, bench.scale.users
        small, large = both = [stack.enter_context(_company(bench, size)) for size in sizes]
        assets = _assets_bytes(large.tab)
        calls, weights = [], []
        for page in large.pages:
            # The sizes take turns, so that noise falls on both. The first rounds warm them.
            turns = range(3 + bench.scale.requests // 100)
            rounds = [[_load(company, page) for company in both] for _ in turns][3:]
            theirs, ours = (statistics.median(side) for side in zip(*rounds, strict=True))
            name, baseline = f"{page}, {large.users:,} people", f"{small.users:,} people"
            yield Figure(name, "ms", 1000 * ours, baseline, 1000 * theirs, ("≤", 1.3))
            calls.append((len(large.api.calls), page))
            weights.append(((len(large.tab.response.content) + assets) / 1000, page))

        most, page = max(calls)
        yield Figure(f"The most API calls ({page})", "calls", most, target=("≤", MOST_CALLS))
        heaviest, page = max(weights)
        yield Figure(f"The heaviest page ({page})", "KB", heaviest, target=("<", HEAVIEST_KB))
        yield Figure("… of which the assets", "KB", assets / 1000)


def _pages(team, review, request):
    """Each page's path and query. The one with a `press` is the preview that its form leads to."""
    held = [seed.assignment_id(seed.LARGE, number, 1) for number in range(1, 26)]
    people = [seed.user_id(seed.LARGE, number) for number in range(1, 26)]
    grant = {"role_id": _TEAM_ROLE, "place_id": _PROJECT, "end": "7d"}
    return {
        "Overview": ("", {}),
        "Overview, access given to oneself": ("", {"risk": "self_granted"}),
        "My access": ("/my-access", {}),
        "Notices": ("/notices", {}),
        "Requests": ("/requests", {}),
        "A request": (f"/requests/{request}", {}),
        "People": ("/people", {}),
        "People, a common search": ("/people", {"search": "user 1"}),
        "People, a search for one": ("/people", {"search": "user3777@"}),
        "People, a whole address": ("/people", {"search": "user3777@example.com"}),
        "People, a search for two letters": ("/people", {"search": "zq"}),
        "A picker, a search for one": ("/pick/people", {"text": "user3777@"}),
        "A picker of places": ("/pick/places", {"text": "project 1"}),
        "A person's timeline": (f"/people/{_PERSON}", {}),
        "Offboarding": (f"/people/{_PERSON}/offboard", {}),
        "Access": ("/access", {}),
        "Access that ends soon": ("/access", {"show": "ending"}),
        "Access by role": ("/access", {"role_id": _TEAM_ROLE}),
        "Scheduled access": ("/access/scheduled", {}),
        "Violations": ("/access/violations", {}),
        "Granting to 25, the form": ("/access/grant", grant | {"user_id": people}),
        "Granting to 25, the preview": (
            "/access/grant",
            grant | {"user_id": people, "press": True},
        ),
        "Extending 25": ("/access/extend", {"id": held}),
        "Revoking 25": ("/access/revoke", {"id": held}),
        "Delivery": ("/access/delivery", {"user_id": _PERSON}),
        "Projects": ("/projects", {}),
        "A group": (f"/projects/{_GROUP}", {}),
        "A project": (f"/projects/{_PROJECT}", {}),
        "Teams": ("/teams", {}),
        "A team": (f"/teams/{team}", {}),
        "A team, a search for one": (f"/teams/{team}", {"search": "user777@"}),
        "Roles": ("/roles", {}),
        "A role": (f"/roles/{_STAFF}", {}),
        "Eligibilities": ("/eligibilities", {}),
        "Reviews": ("/reviews", {}),
        "A review": (f"/reviews/{review}", {}),
        "A review, a common search": (f"/reviews/{review}", {"search": "user 1"}),
        "A review, a search for one": (f"/reviews/{review}", {"search": "user3777@"}),
        "Closing a review": (f"/reviews/{review}/close", {}),
        "Audit log": ("/audit", {}),
        "Audit log of a person": ("/audit", {"user_id": _PERSON}),
        "Audit log of a project": ("/audit", {"place_id": _PROJECT}),
    }


def _load(company, page):
    """The seconds from the request to the last byte. The tab's own checks are not counted."""
    path, query = company.pages[page]
    company.tab.open(path, **query)
    if "press" in query:
        company.tab.press(company.tab.page.select_one("main .primary").text)
    assert not company.tab.errors, company.tab.errors
    # A page that gave up early would be quick, and would prove nothing.
    assert "Пока ничего не найдено" not in company.tab.page.text, page
    return company.http.seconds


def _assets_bytes(tab):
    head = tab.open().page.head
    addresses = [tag.get("href") or tag["src"] for tag in head(["link", "script"])]
    return sum(len(tab.request("GET", address).response.content) for address in addresses)


class _TimedClient(TestClient):
    def request(self, *arguments, **keywords):
        started = time.perf_counter()
        response = super().request(*arguments, **keywords)
        self.seconds = time.perf_counter() - started
        return response


@contextmanager
def _company(bench, users):
    with bench.empty() as database:
        seed.seed(database.url, users=users, large_company_users=users)
        # With no chessboard, the catalog says where a project is.
        with closing(Service(database.url, SimpleNamespace(url=""))) as service:
            manager = service.client(workload.MANAGER, workload.COMPANY)
            pages = _pages(*_add_work(service, manager, users))
            database.sql("VACUUM ANALYZE")
            database.warm()
            api = Api(service)
            app = create_app(SETTINGS, transport=api)
            with _TimedClient(app, base_url=SETTINGS.origin, follow_redirects=False) as http:
                tab = Tab(http, api, manager, "ru")
                yield SimpleNamespace(users=users, pages=pages, api=api, http=http, tab=tab)


def _add_work(service, manager, users):
    """Returns the ids of the team, the review and one request."""

    def post(caller, path, body):
        return caller.post(path, body, key=new_id()).ok()

    team = post(manager, "/teams", {"name": "Sample"})["teamId"]
    service.sql(_JOIN_TEAM, team, workload.COMPANY, users // 10)
    review = {"name": "Sample", "dueAt": service.instant(days=9), "ifUnanswered": "Keep"}
    review = post(manager, "/access-reviews", review | {"roleId": _STAFF})["reviewId"]
    manager.put(f"/roles/{_TEAM_ROLE}/policy", {"maxTerm": "P180D"}).ok()
    wanted = {"roleId": _TEAM_ROLE, "scopeType": "Organization"}
    post(manager, "/eligibilities", wanted | {"maxTerm": "P7D", "approval": "Required"})
    later = {"startsAt": service.instant(days=20), "expiresAt": service.instant(days=30)}
    for number in range(100, users, 300):
        person = service.client(seed.user_id(seed.LARGE, number), workload.COMPANY)
        request = post(person, "/access-requests", wanted | {"term": "P1D", "comment": "Sample"})
        post(manager, "/scheduled-grants", wanted | later | {"userId": person.id})
    return team, review, request["requestId"]
