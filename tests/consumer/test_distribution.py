"""The library comes in two distributions and under two import names, and is the same in all."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import pin_identity.consumer
import pin_identity_consumer
from pin_identity_consumer.events import TOPIC
from tests.consumer.events import COMPANY, USER, editor, event, eventually
from tests.consumer.marks import all_receipts_read, receipts, send_mark
from tests.support.kafka import CODECS, add_mark_topics, produce

ROOT = Path(__file__).parents[2]
CONSUMER = ROOT / "shared/consumer"
UV = Path(sys.executable).with_name("uv")

# It answers once for each line that it reads.
FOLLOW = """
import sys
from pin_identity_consumer import AccessCache

servers, version, user, company = sys.argv[1:]
options = {"max_lag": 600, "name": "docs", "max_staleness": 2, "timeout": 60}
with AccessCache.follow(bootstrap_servers=servers, api_version=version, **options) as cache:
    for line in sys.stdin:
        if cache.wait_until_current(float(line)):
            print(cache.allows(user, "doc.edit", organization_id=company), flush=True)
        else:
            print("behind", flush=True)
"""
INSTALLED = """
import json
from importlib.metadata import distributions
from importlib.util import find_spec

assert not find_spec("pin_identity")
print(json.dumps({each.name: each.version for each in distributions()}))
"""


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


def requirements(folder):
    return [Requirement(each) for each in settings(folder)["project"]["dependencies"]]


def lower_bounds(specifier):
    return [each for each in specifier if each.operator == ">="]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_of(package):
    """The package's files, named as a wheel must name them."""
    files = [*package.rglob("*.py"), *package.rglob("*.sql"), package / "py.typed"]
    return {file.relative_to(package.parent).as_posix() for file in files}


def code_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def build(project, folder):
    """Returns the sdist, and the wheel that was built from it."""
    run(UV, "build", "--out-dir", folder, project)
    [sdist], [wheel] = folder.glob("*.tar.gz"), folder.glob("*.whl")
    return sdist, wheel


def test_both_distributions_have_the_same_version_and_pythons():
    main, alone = settings(ROOT)["project"], settings(CONSUMER)["project"]
    assert alone["name"] == "pin-identity-consumer"
    for field in "version", "requires-python":
        assert alone[field] == main[field]


def test_the_main_distribution_and_the_image_have_all_that_the_library_needs():
    main = settings(ROOT)
    ours = {each.name: each.specifier for each in requirements(ROOT)}
    for needed in requirements(CONSUMER):
        assert all(bound.version in needed.specifier for bound in lower_bounds(ours[needed.name]))
        assert needed.name in main["dependency-groups"]["lambda"]


def test_the_old_import_name_gives_the_same_objects():
    assert pin_identity.consumer.__all__ == pin_identity_consumer.__all__
    for name in pin_identity_consumer.__all__:
        assert getattr(pin_identity.consumer, name) is getattr(pin_identity_consumer, name)


def test_the_logger_keeps_its_old_name(caplog):
    pin_identity_consumer.AccessCache().apply(b"not a snapshot")
    assert [record.name for record in caplog.records] == ["pin_identity.consumer"]


def test_a_cache_that_does_not_follow_loads_no_kafka_database_or_aws_library():
    program = "import sys, pin_identity_consumer as c; c.AccessCache(); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", program).split())
    assert "pin_identity_consumer" in loaded
    unwanted = {"kafka", "confluent_kafka", "psycopg", "boto3", "botocore", "aws_lambda_powertools"}
    assert loaded & {*unwanted, "pin_identity"} == set()


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("releases", ["oldest", "newest"])
def test_it_installs_alone_and_follows_a_topic(faulty_broker, tmp_path, releases):
    """With the oldest kafka-python and pydantic that it accepts, and with the newest there are."""
    # It is a copy, so that it cannot use any file from elsewhere in the repository.
    source = shutil.copytree(CONSUMER, tmp_path / "repository/shared/consumer")
    oldest = {
        each.name: lower_bounds(each.specifier)[0].version
        for each in requirements(CONSUMER)
        if each.name in ("kafka-python", "pydantic")
    }
    if releases == "oldest":
        _, wheel = build(source, tmp_path / "dist")
        assert code_in(wheel) == files_of(CONSUMER / "pin_identity_consumer")
        wanted = [wheel, *(f"{name}=={version}" for name, version in oldest.items())]
    else:
        wanted = [f"git+{commit_all(tmp_path / 'repository')}#subdirectory=shared/consumer"]

    python = tmp_path / "venv/bin/python"
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    run(UV, "pip", "install", "--python", python, *wanted)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    installed = json.loads(run(python, "-c", INSTALLED, cwd=tmp_path, env=environment))
    assert len(installed) <= 14, installed
    assert (installed["kafka-python"] == oldest["kafka-python"]) == (releases == "oldest")

    check_following(faulty_broker, python, cwd=tmp_path, env=environment)


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=The library"]:
        run(*git, *command)
    return folder.as_uri()


def check_following(broker, python, **options):
    """A long topic, every codec, marks, receipts, an outage and a clean close."""
    # Only the last snapshot allows anything, and each codec lies on the way to it.
    for version, codec in enumerate(CODECS):
        produce(broker, TOPIC, [event(version)] * 1600, partition=0, compression_type=codec)
    produce(broker, TOPIC, [event(len(CODECS), editor())], partition=0)

    arguments = map(str, [broker.bootstrap_servers, broker.api_version, USER, COMPANY])
    options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    add_mark_topics(broker, TOPIC)
    with subprocess.Popen([python, "-c", FOLLOW, *arguments], **options) as process:

        def ask(seconds=60):
            print(seconds, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        eventually(lambda: process.poll() is not None or receipts(broker))
        send_mark(broker, receipts=all_receipts_read(broker))
        assert ask() == "True"
        with broker.outage():
            assert ask(0.5) == "behind"
        produce(broker, TOPIC, [event(100)], partition=1)
        assert ask() == "False"
    assert (process.returncode, receipts(broker)[-1].closed) == (0, True)


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_main_distribution_carries_the_library_and_does_not_depend_on_it(tmp_path):
    sdist, wheel = build(ROOT, tmp_path)
    service = files_of(ROOT / "shared/pin_identity")
    library = files_of(CONSUMER / "pin_identity_consumer")

    with tarfile.open(sdist) as archive:
        sources = {name.partition("/")[2] for name in archive.getnames()}
    assert {f"shared/{name}" for name in service} <= sources
    assert {f"shared/consumer/{name}" for name in library} <= sources

    shipped = code_in(wheel)
    assert service <= shipped
    assert {name for name in shipped if not name.startswith("pin_identity/")} == library

    with zipfile.ZipFile(wheel) as archive:
        [metadata] = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        required = message_from_bytes(archive.read(metadata)).get_all("Requires-Dist")
    assert [each for each in required if "identity" in each] == []
