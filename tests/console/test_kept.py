from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from pin_identity.client.replies import Access
from pin_identity.client.schedules import ScheduledGrant
from pin_identity.console.subjects.kept import Holdings

ANNA, BORIS = uuid4(), uuid4()
COMPANY = "Organization", uuid4()
NORTH, SOUTH = (("ProjectGroup", uuid4()) for _ in range(2))
IN_NORTH, IN_SOUTH, IN_NO_GROUP, UNPLACED = (("Project", uuid4()) for _ in range(4))
GROUPS = {IN_NORTH[1]: NORTH[1], IN_SOUTH[1]: SOUTH[1], IN_NO_GROUP[1]: None}
NOW = datetime(2030, 1, 1, tzinfo=UTC)


def held(place, *permissions, user=ANNA, days=None):
    return Access.model_construct(
        assignment_id=uuid4(),
        user_id=user,
        role_id=uuid4(),
        permissions=list(permissions),
        scope_type=place[0],
        scope_id=place[1],
        expires_at=days and NOW + timedelta(days),
    )


def scheduled(place, role_id, *, user=ANNA):
    return ScheduledGrant.model_construct(
        user_id=user,
        role_id=role_id,
        scope_type=place[0],
        scope_project_id=place[1] if place[0] == "Project" else None,
        scope_organization_id=None,
        scope_project_group_id=place[1] if place[0] == "ProjectGroup" else None,
        starts_at=NOW,
    )


def effect_of(going, *others, **more):
    holdings = Holdings([going, *others], groups=GROUPS, **more)
    return holdings.without([going.assignment_id])[going.assignment_id]


@pytest.mark.parametrize(
    ("place", "whole", "part", "unknown"),
    [
        (IN_NORTH, [COMPANY, NORTH, IN_NORTH], [], []),
        (IN_NO_GROUP, [COMPANY, IN_NO_GROUP], [], []),
        (UNPLACED, [COMPANY, UNPLACED], [], [NORTH, SOUTH]),
        (NORTH, [COMPANY, NORTH], [IN_NORTH], [UNPLACED]),
        (COMPANY, [COMPANY], [NORTH, SOUTH, IN_NORTH, IN_SOUTH, IN_NO_GROUP, UNPLACED], []),
    ],
)
def test_a_permission_is_kept_as_far_as_the_other_place_reaches(place, whole, part, unknown):
    for other_place in (COMPANY, NORTH, SOUTH, IN_NORTH, IN_SOUTH, IN_NO_GROUP, UNPLACED):
        other = held(other_place, "read", "sign")
        effect = effect_of(held(place, "edit", "read"), other)

        assert effect.lost == (["edit"] if other_place in whole else ["edit", "read"])
        assert effect.kept == ([(other, ["read"])] if other_place in whole else [])
        assert effect.kept_below == ([(other, ["read"])] if other_place in part else [])
        assert effect.is_certain == (other_place not in unknown)


def test_nothing_is_kept_through_what_goes_too_or_is_another_persons():
    going = [held(IN_NORTH, "read"), held(NORTH, "read")]
    holdings = Holdings([*going, held(COMPANY, "read", user=BORIS)], groups=GROUPS)

    effects = holdings.without([uuid4(), *(each.assignment_id for each in going)])

    assert [(e.lost, e.kept, e.kept_below) for e in effects.values()] == [(["read"], [], [])] * 2


def test_what_lasts_longest_comes_first_and_a_place_below_adds_nothing_to_it():
    short, endless, long = (held(COMPANY, "read", days=days) for days in (1, None, 9))

    effect = effect_of(held(NORTH, "read"), short, endless, long, held(IN_NORTH, "read"))

    assert [other.source for other in effect.kept] == [endless, long, short]
    assert (effect.lost, effect.kept_below) == ([], [])


def test_a_cut_list_leaves_a_loss_in_doubt_but_not_what_was_seen_to_be_kept():
    going, other = held(NORTH, "edit", "read"), held(COMPANY, "read")

    effect = effect_of(going, other, has_all_access=False, has_all_scheduled=False)

    assert (effect.lost, effect.is_certain, effect.knows_schedule) == (["edit"], False, False)
    assert effect.kept == [(other, ["read"])]


def test_a_scheduled_grant_brings_back_only_what_it_is_known_to_give_there():
    going, unrelated = held(NORTH, "edit"), held(SOUTH, "sign")
    same = scheduled(COMPANY, going.role_id)
    unknown_role, unknown_place = scheduled(NORTH, uuid4()), scheduled(UNPLACED, going.role_id)
    beside_the_point = [
        scheduled(SOUTH, going.role_id),
        scheduled(NORTH, unrelated.role_id),
        scheduled(NORTH, going.role_id, user=BORIS),
    ]

    effect = effect_of(
        going, unrelated, scheduled=[same, unknown_role, unknown_place, *beside_the_point]
    )

    assert effect.lost == ["edit"]
    assert effect.returning == [(same, ["edit"])]
    assert effect.may_return == [(unknown_role, []), (unknown_place, ["edit"])]
