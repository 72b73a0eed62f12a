"""Teams' grants in the access report, now and in the past."""

from tests.service.steps import finish_fan_out, ids, listed
from tests.teams.steps import add, assignments_of, granted, remove, revoke, set_end


def test_a_row_says_which_team_it_comes_from(company):
    user = company.employee
    company.manager.grant(user, company.editor).ok()
    given = granted(company, user, comment="For the launch")

    direct, from_team = listed(user, "/access", userId=user.id)

    origin = ("teamGrantId", "teamId", "teamName")
    assert [direct[name] for name in (*origin, "requestId")] == [None] * 4
    for name in (*origin, "comment", "grantedByUserId"):
        assert from_team[name] == given[name]


def test_the_past_follows_the_teams_grant_and_not_its_fan_out(service, company):
    manager, user = company.manager, company.employee
    first, shorter, longer = (service.instant(days=n) for n in (5, 1, 9))
    past = {service.instant(): []}

    def happens(*ends):
        """The user has assignments with these ends from now on, before fan-out and after it."""
        for _ in range(2):
            past[service.instant()] = list(ends)
            for at, expected in past.items():
                about = {"userId": user.id, "at": at}
                assert ids(listed(manager, "/access", **about), "expiresAt") == expected
                assert len(listed(manager, "/role-assignments", **about)) == len(expected)
                permanent = listed(manager, "/access", permanent="true", **about)
                ending = listed(manager, "/access", expiresBefore=first, **about)
                assert (len(permanent), len(ending)) == tuple(map(expected.count, (None, shorter)))
            finish_fan_out(service)

    given = granted(company, user, expiresAt=first)
    happens(first)
    for end in (shorter, None):
        set_end(manager, given, end).ok()
        happens(end)
    remove(manager, given["teamId"], user).ok()
    set_end(manager, given, longer).ok()
    add(manager, given["teamId"], user).ok()
    revoke(manager, given).ok()
    happens()


def test_a_later_instant_is_judged_by_the_end_that_the_teams_grant_has_now(service, company):
    given = granted(company, company.employee, expiresAt=service.instant(days=2))

    for days, asked, rows in ((5, 3, 1), (1, 1.5, 0)):
        set_end(company.manager, given, service.instant(days=days)).ok()
        at = service.instant(days=asked)
        assert len(listed(company.manager, "/access", permission="doc.edit", at=at)) == rows
        assert len(assignments_of(company, given, at=at)) == rows


def test_a_member_who_extends_their_teams_grant_has_extended_their_own_access(service, company):
    deputy = company.add_manager()
    given = granted(company, deputy, company.employee, expiresAt=service.instant(days=2))

    def self_granted(**at):
        return ids(listed(company.manager, "/access", selfGranted="true", **at), "userId")

    set_end(deputy, given, service.instant(days=1)).ok()
    before = service.instant()
    set_end(deputy, given, None).ok()

    assert (self_granted(at=before), self_granted()) == ([], [deputy.id])
