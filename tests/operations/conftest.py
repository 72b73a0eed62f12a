from tests.service.conftest import command, logged, wire

__all__ = ["command", "logged", "wire"]
