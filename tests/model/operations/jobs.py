"""One run of each job. Where the order of its rows is free, `in_order` is applied to them."""

from tests.model.operations import assignments, requests, reviews, schedules, teams


def run_expiry(model):
    assignments.expire(model)


def run_due_work(model, in_order):
    assignments.block_leavers(model)
    schedules.start_grants(model, in_order)
    requests.lapse_requests(model)
    reviews.close_due_reviews(model, in_order)


def run_relay(model, in_order):
    assignments.revoke_archived_roles(model)
    teams.fan_out(model, in_order)
