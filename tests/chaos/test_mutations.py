"""`make mutations` is too long for CI, so this notices when the code has moved away from one."""

from tests.chaos.mutations import MUTATIONS, ROOT


def test_each_mutation_finds_its_safeguard_exactly_once():
    found = {
        name: (ROOT / "shared" / each.file).read_text(encoding="utf-8").count(each.safeguard)
        for name, each in MUTATIONS.items()
    }
    assert found == dict.fromkeys(MUTATIONS, 1)
