"""The other tests rely on these checks, so they are shown to catch what they claim to."""

import pytest

from tests.browser.checks import HEAVIEST_PAGE, allow_status, check_page, faults_of

BAD_PAGE = f"""<!doctype html><html lang="en"><title>Bad</title>
<meta http-equiv="Content-Security-Policy" content="style-src 'none'">
<p style="color: red">a0000000-0000-4000-8000-000000000002</p><button></button>
<svg width="2000"></svg><img alt="" src="/missing"><img alt="" src="http://localhost/picture">
<script>throw Error("a bug")</script><!-- {"x" * HEAVIEST_PAGE} -->"""


def test_each_fault_of_a_bad_page_is_found_and_an_expected_status_is_not(visitor):
    page = visitor()
    page.route("http://localhost/picture", lambda route: route.fulfill(status=204))
    page.route(
        "/bad", lambda route: route.fulfill(status=409, body=BAD_PAGE, content_type="text/html")
    )
    allow_status(page, 409)
    page.goto("/bad")
    with pytest.raises(AssertionError) as failure:
        check_page(page)
    faults_of(page).clear()

    for fault in ("Content Security", "It shows", "button-name", "sideways", "It weighs"):
        assert fault in str(failure.value)
    for fault in ("status of 404", "another origin", "a bug"):
        assert fault in str(failure.value)
    assert "status of 409" not in str(failure.value)
