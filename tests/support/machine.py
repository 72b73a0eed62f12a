"""What a program that a test starts needs: a port, an account and a folder."""

import os
import pwd
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def not_root():
    """Arguments for `subprocess` that drop root's rights, if we have them."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def open_folder():
    """A temporary folder that another user can enter, which pytest's are not."""
    with tempfile.TemporaryDirectory(prefix="pin-identity-") as name:
        Path(name).chmod(0o755)
        yield Path(name)
