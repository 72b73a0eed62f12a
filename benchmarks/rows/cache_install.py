"""What `pip install` of the consumer library adds to an empty environment."""

import sys

from benchmarks.bench import ROOT
from benchmarks.figures import Figure


def measure(bench):
    folder = bench.scratch / "library"
    install = ["install", "--no-warn-conflicts", "--target", folder, ROOT / "shared/consumer"]
    bench.run(sys.executable, "-m", "pip", *install)
    packages = len(list(folder.glob("*.dist-info")))
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    assert any(folder.glob("pin_identity_consumer/__pycache__/*.pyc")), "bytecode is not counted"
    yield Figure("Installing the library", "packages", packages, target=("≤", 14))
    yield Figure("Installing the library, with bytecode", "MB", size / 1e6, target=("≤", 60))
