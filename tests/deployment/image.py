"""The image, as far as it can be had without Docker: the Dockerfile's steps, run in a folder."""

import asyncio
import copy
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from fnmatch import fnmatch

import httpx

from tests.deployment.cloudformation import ROOT, load
from tests.deployment.servers import CREDENTIALS, HOST, server, tool
from tests.support.machine import free_port, not_root


class Image:
    """`task` is /var/task, and `python` the base image's: that version, and the runtime client.

    It is the Dockerfile's last stage. `target` gives the image of another.
    """

    def __init__(self, folder, *, download):
        """`download` is the file that ADD finds at its URL."""
        self._folder = folder
        self.task = folder / "var/task"
        self.python = folder / "lang/bin/python"
        self._emulator = shutil.copy(tool("sam", "**/rapid/aws-lambda-rie-x86_64"), folder)
        self._replay(download)
        tasks = [self.task, *folder.glob("*/var/task")]
        subprocess.run(["chmod", "-R", "a-w", *tasks], check=True)

    def target(self, stage):
        other = copy.copy(self)
        other.task = self._folder / stage / "var/task"
        return other

    def _replay(self, download):
        text = (ROOT / "infra/Dockerfile").read_text().replace("\\\n", " ")
        here = root = self._folder
        for instruction, rest in re.findall(r"^([A-Z]+) (.*)$", text, re.MULTILINE):
            match instruction, rest.split():
                case "FROM", [base, *named]:
                    root = self._folder.joinpath(*named[1:])
                    if not self.python.exists():
                        self._install_base(version=base.split(":")[1])
                case "WORKDIR", [path]:
                    here = root / path.lstrip("/")
                case "COPY", ["--from=build", source, target]:
                    built = self._folder / "build" / source[1:]
                    shutil.copytree(
                        built, root / target[1:], copy_function=os.link, dirs_exist_ok=True
                    )
                case "COPY", [*sources, target]:
                    for source in sources:
                        _copy(source, here / target / source if target == "./" else here / target)
                case "ADD", [_, target]:
                    shutil.copy(download, here / target)
                    (here / target).chmod(0o600)  # As Docker leaves it.
                case "RUN", _:
                    path = f"{self.python.parent}:{os.defpath}"
                    environment = {**os.environ, "PATH": path, "PYTHONPATH": ""}
                    # A careful developer's umask must not make the image unreadable.
                    subprocess.run(
                        rest, shell=True, cwd=here, env=environment, umask=0o077, check=True
                    )
                case _:
                    raise NotImplementedError(instruction)

    def _install_base(self, version):
        import rattler  # Late, since every test run loads this module.

        async def install():
            cache = ROOT / ".cache/conda"
            config = rattler.SourceConfig(sharded_enabled=False)
            records = await rattler.solve(
                ["conda-forge"],
                [f"python {version}.*", "pip"],
                gateway=rattler.Gateway(cache_dir=cache / "index", default_config=config),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            prefix = self._folder / "lang"
            await rattler.install(records, prefix, cache_dir=cache / "files", show_progress=False)

        asyncio.run(install())
        client = ROOT / "requirements/runtime-client.txt"
        subprocess.run([self.python, "-m", "pip", "install", "-q", "-r", client], check=True)
        subprocess.run(["chmod", "-R", "a+rX", self._folder / "lang"], check=True)

    def run(self, *arguments):
        return subprocess.run(
            [self.python, *arguments], capture_output=True, text=True, **self._as_lambda({})
        )

    @contextmanager
    def function(self, function, aws_url):
        """One of `Template.functions()`, under AWS's runtime emulator and runtime client."""
        port = free_port()
        variables = {
            **function["Variables"],
            **CREDENTIALS,
            "AWS_ENDPOINT_URL": aws_url,
            "AWS_LAMBDA_FUNCTION_TIMEOUT": str(function["Timeout"]),
        }
        command = [
            self._emulator,
            *("--runtime-interface-emulator-address", f"{HOST}:{port}"),
            *("--runtime-api-address", f"{HOST}:{free_port()}"),
            *(self.python, "-m", "awslambdaric", function["Handler"]),
        ]
        stage = load()["Resources"][function["Id"]]["Metadata"].get("DockerBuildTarget", "")
        with server(command, port, **self.target(stage)._as_lambda(variables)) as log:
            yield Function(f"http://{HOST}:{port}/2015-03-31/functions/function/invocations", log)

    def _as_lambda(self, variables):
        environment = {k: v.replace("/var/task", str(self.task)) for k, v in variables.items()}
        environment |= {"PATH": os.defpath, "LAMBDA_TASK_ROOT": str(self.task), "LANG": "C.UTF-8"}
        return {"env": environment, "cwd": self.task, **not_root()}


class Function:
    def __init__(self, url, log):
        self.url, self.log = url, log

    def __call__(self, event):
        result = httpx.post(self.url, json=event, timeout=60, trust_env=False).json()
        assert "errorType" not in (result or {}), self.log()
        return result


def _copy(source, target):
    """COPY sees only what .dockerignore lets through."""
    patterns = (ROOT / ".dockerignore").read_text().split()
    assert any(fnmatch(f"!{source}", pattern) for pattern in patterns if pattern != "*"), source
    target.parent.mkdir(parents=True, exist_ok=True)
    if (ROOT / source).is_dir():
        shutil.copytree(ROOT / source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(ROOT / source, target)
