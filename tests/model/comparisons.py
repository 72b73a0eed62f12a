"""What must be the same in the service and in the model after a step."""

from copy import copy
from itertools import product
from math import inf
from random import Random

from pin_identity.consumer import AccessCache
from tests.model.arguments import Known
from tests.model.driver import LISTS
from tests.model.model import ADMINISTRATOR, KINDS, MANAGE, PEOPLE, PLACES, Model, overlap
from tests.model.views import identity_of, views

QUESTIONS = list(product(PEOPLE, ["doc.edit", "doc.read", MANAGE], PLACES))


class Comparisons:
    def __init__(self, driver, *, strict):
        self.driver, self.random = driver, Random(0)
        self.past = [Model(strict=strict)]
        self.running_consumer, self.consumed = AccessCache(clock=lambda: driver.clock.now), 0

    @property
    def model(self):
        return self.past[-1]

    def after(self, step):
        """A list that should be as it was is read only now and then, to save time."""
        before, waited = views(self.model), step.model.now > self.model.now + 1
        self.past.append(step.model)
        changed = [kind for kind, rows in views(step.model).items() if rows != before[kind]]
        self.compare_records(changed or [self.random.choice(KINDS)])
        if waited or not step.refusals:
            self.compare_checks()
            self.compare_report(self.model)
            self.compare_the_past(moments=1)
        if waited or "assignment" in changed:
            self.compare_one_users_access()
        if step.name == "run_relay":
            self.compare_consumers()

    def at_the_end(self):
        self.compare_records(KINDS)
        self.compare_the_past(moments=10)
        users = self.driver.listed("/companies/my/users")
        assert {
            self.driver.name(each["userId"]): (each["status"], self.driver.time(each["blockAt"]))
            for each in users
        } == {user: (self.model.users[user], self.model.block_at[user]) for user in PEOPLE}

    def compare_records(self, kinds):
        expected = views(self.model)
        for kind in kinds:
            path, id_field = LISTS[kind]
            rows = self.driver.listed(path)
            if kind == "assignment":
                self._learn_new_ids(rows, expected[kind])
            listed = {self.driver.name(row[id_field]): row for row in rows}
            assert listed.keys() == {*range(len(expected[kind]))}, kind
            for number, view in enumerate(expected[kind]):
                assert self._as_view(listed[number], view) == view, f"{kind} {number}"

    def compare_checks(self):
        driver = self.driver
        checks = [
            {"userId": driver.ids[user], "permission": permission} | self._whole_path(place)
            for user, permission, place in QUESTIONS
        ]
        reply = driver.clients[ADMINISTRATOR].post("/permissions/check", {"checks": checks}).ok()
        for question, result in zip(QUESTIONS, reply["results"], strict=True):
            giving = self.model.giving(*question) if self.model.can_act(question[0]) else []
            until = max((each.end for each in giving), default=inf)
            assert result["allowed"] == bool(giving), f"a check on {question}"
            assert driver.time(result["until"]) == until, f"a check on {question}"
            assert {*map(driver.name, result["via"])} == _numbers(giving), f"a check on {question}"

    def compare_one_users_access(self):
        driver, model = self.driver, self.model
        user, permission, place = self.random.choice(QUESTIONS)
        holders = driver.listed("/permissions/holders", permission=permission, **driver.path(place))
        assert {driver.name(each["userId"]): driver.time(each["until"]) for each in holders} == {
            each: end for each in PEOPLE if (end := model.until(each, permission, place))
        }

        in_force = list(filter(model.in_force, model.find("assignment", user=user)))
        snapshot = driver.service.internal.get(f"/internal/v1/users/{driver.ids[user]}/access")
        assert {
            driver.name(row["assignmentId"]): driver.time(row["expiresAt"])
            for row in snapshot["activeAssignments"]
        } == {each.number: each.end for each in in_force}
        filtered = driver.listed("/role-assignments", userId=driver.ids[user], inForce=True)
        assert {driver.name(row["assignmentId"]) for row in filtered} == _numbers(in_force)

    def compare_consumers(self):
        """They must agree whatever the order of arrival, and however often an event arrives."""
        driver, topic = self.driver, self.driver.topic
        news, self.consumed = topic[self.consumed :], len(topic)
        fresh_consumer = AccessCache(clock=lambda: driver.clock.now)
        for cache, values in (self.running_consumer, news), (fresh_consumer, topic):
            arriving = values + self.random.choices(topic, k=3)
            self.random.shuffle(arriving)
            for value in arriving:
                cache.apply(value)
            for user, permission, place in QUESTIONS:
                path = driver.path(place)
                allowed = cache.allows(
                    driver.ids[user],
                    permission,
                    organization_id=driver.company.id,
                    project_group_id=path.get("projectGroupId"),
                    project_id=path.get("projectId"),
                )
                expected = bool(self.model.giving(user, permission, place))
                assert allowed == expected, f"a consumer on {user}, {permission}, {place}"

    def compare_the_past(self, *, moments):
        """At the instant of an earlier step, just before it, or anywhere since the beginning."""
        for _ in range(moments):
            moment = self.random.choice(self.past[:-1]).now
            at = self.random.choice([moment, moment - 1, self.random.randrange(self.model.now)])
            model = copy([self.past[0], *(each for each in self.past if each.now <= at)][-1])
            model.now = max(at, 0)
            self.compare_report(model, at=self.driver.instant(model.now))

    def compare_report(self, model, **query):
        driver, now = self.driver, self.model.now
        user, permission, place = self.random.choice(QUESTIONS)
        filters = {
            "userId": (driver.ids[user], lambda each: each.user == user),
            "permission": (permission, lambda each: permission in model.roles[each.role]),
            "permanent": (True, lambda each: each.end == inf),
            "expiresBefore": (driver.instant(now), lambda each: each.end < now),
        }
        for field, id_ in driver.place(place).items():
            filters[field] = (id_, lambda each: overlap(each.scope, place))
        chosen = self.random.sample(sorted(filters), self.random.choice([0, 0, 1, 2]))

        rows = driver.listed("/access", **query, **{name: filters[name][0] for name in chosen})

        assert {
            driver.name(row["assignmentId"]): ({*row["permissions"]}, driver.time(row["expiresAt"]))
            for row in rows
        } == {
            each.number: (model.roles[each.role], each.end)
            for each in model.records["assignment"]
            if model.in_force(each) and all(filters[name][1](each) for name in chosen)
        }, (query, chosen)

    def _learn_new_ids(self, rows, expected):
        """No reply names the assignments that a job or a team makes."""
        ids = self.driver.ids
        unknown = {
            identity_of(view): Known("assignment", number)
            for number, view in enumerate(expected)
            if Known("assignment", number) not in ids
        }
        for row in rows:
            if row["assignmentId"] not in ids.values():
                identity = identity_of(self._as_view(row, expected[0]))
                assert identity in unknown, f"the model has no new assignment {identity}"
                ids[unknown.pop(identity)] = row["assignmentId"]

    def _as_view(self, row, view):
        return {field: self._in_the_models_terms(row, field) for field in view}

    def _in_the_models_terms(self, row, field):
        driver, name = self.driver, self.driver.name
        if field == "scope":
            last = name(row["scopeProjectId"] or row["scopeProjectGroupId"])
            return next((place for place in PLACES[1:] if place[-1] == last), ())
        if field == "members":
            members = driver.listed(f"/teams/{row['teamId']}/members")
            return sorted(name(each["userId"]) for each in members)
        if field == "items":
            return {
                (kind, name(each[LISTS[kind][1]])): (each["decision"], each["outcome"])
                for each in driver.listed(f"/access-reviews/{row['reviewId']}/items")
                for kind in ["assignment" if each["assignmentId"] else "eligibility"]
            }
        if field.endswith("At"):
            return driver.time(row[field])
        return name(row[field]) if field.endswith("Id") else row[field]

    def _whole_path(self, place):
        return {"organizationId": self.driver.company.id} | self.driver.path(place)


def _numbers(records):
    return {each.number for each in records}
