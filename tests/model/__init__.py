import pytest

pytest.register_assert_rewrite("tests.model.comparisons", "tests.model.driver")
