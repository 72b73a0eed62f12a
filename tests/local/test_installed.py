"""The demo and the console as a new user gets them: installed from a wheel or a git URL."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from pin_identity.local import sample
from tests.support.machine import not_root, open_folder

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def place():
    """Unlike `tmp_path`, another user can reach it."""
    mask = os.umask(0o022)
    with open_folder() as folder:
        yield folder
    os.umask(mask)


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted changes are tested too."""
    copy = tmp_path / "source"
    for name in ("shared", "functions"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Test")
    return copy


def install(requirement, place, python):
    run(UV, "venv", "--python", python, place / "venv")
    pinned = ["--constraint", ROOT / "requirements/dev.txt"]
    # Compiled, as pip leaves it: the other user cannot write byte code here.
    options = ["--python", place / "venv/bin/python", "--compile-bytecode", "--link-mode=copy"]
    run(UV, "pip", "install", *options, *pinned, requirement)


def as_new_user(place, **account):
    """The options with which to run the command in a new home, far from the checkout."""
    home = place / "home"
    home.mkdir()
    if account:
        os.chown(home, account["user"], account["group"])
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PIN_DATA_DIR": str(home / "data"), "TMPDIR": str(home)}
    if account:
        environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
    return {"cwd": home, "env": environment, **account}


def assert_demo_plays(place, *, cwd, env, **account):
    # Values that would stop the start, if the demo read them.
    env = env | {"PIN_DATABASE_URL": "unreadable", "PIN_KAFKA_BOOTSTRAP_SERVERS": "unreadable"}
    story = run(place / "venv/bin/pin-identity", "demo", cwd=cwd, env=env, **account)
    assert "marks the assignment Expired" in story
    assert "confirms the revoke" in story
    assert "refuses to answer" in story
    assert len(story.splitlines()) <= 24
    assert {path.name for path in cwd.iterdir()} <= {".cache"}


def assert_console_is_served_with_no_network(place, *, env, **options):
    with socket.socket() as dead_proxy:
        dead_proxy.bind(("127.0.0.1", 0))
        proxy = "http://{}:{}".format(*dead_proxy.getsockname())
        env = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
        env |= {"http_proxy": proxy, "https_proxy": proxy}
        command = [place / "venv/bin/pin-identity", "up", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env, **options) as up:
            try:
                said = next(line for line in up.stdout if "Console" in line)
                assert_manager_sees_a_page_in_russian(re.search(r"http\S+", said)[0])
            finally:
                up.terminate()


def assert_manager_sees_a_page_in_russian(address):
    russian = {"Accept-Language": "ru"}
    with httpx.Client(headers=russian, follow_redirects=True, timeout=35, trust_env=False) as http:
        choice = http.get(f"{address}/people")
        page = http.post(choice.url, data={"user": sample.MANAGER})
        assert "Sam Carter" in page.text
        assert re.search("<h1>[А-Я]", page.text)
        assets = re.findall(r'"(/\S+\.(?:css|js|svg)\b\S*)"', choice.text + page.text)
        assert len(assets) >= 4
        for asset in assets:
            assert http.get(page.url.join(asset)).raise_for_status().content


def python_for(account, place):
    """This interpreter, or a copy of it where the account cannot reach the original."""
    base = Path(sys.base_prefix)
    python = Path(sys.executable).resolve()
    if subprocess.run(["test", "-x", python], cwd="/", **account).returncode == 0:
        return python
    for system in sorted(Path("/usr/bin").glob("python3.1[1-9]")):
        return system
    skipped = shutil.ignore_patterns("site-packages", "test")
    shutil.copytree(base, place / "python", symlinks=True, ignore=skipped)
    return place / "python" / python.relative_to(base)


def test_the_demo_and_the_console_run_from_a_wheel_for_an_ordinary_user(source, place):
    account = not_root()
    run(UV, "build", "--out-dir", place / "dist", source)
    [wheel] = (place / "dist").glob("*.whl")
    install(wheel, place, python_for(account, place))
    user = as_new_user(place, **account)
    assert_demo_plays(place, **user)
    assert_console_is_served_with_no_network(place, **user)


def test_the_demo_and_the_console_run_from_a_git_url(source, place):
    install(f"git+{source.as_uri()}", place, sys.executable)
    user = as_new_user(place)
    assert_demo_plays(place, **user)
    assert_console_is_served_with_no_network(place, **user)
