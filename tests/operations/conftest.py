from tests.service.conftest import command, logged, wire, writes_nothing

__all__ = ["command", "logged", "wire", "writes_nothing"]
