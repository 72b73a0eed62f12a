from tests.notices.conftest import pem, secret, smtp

__all__ = ["pem", "secret", "smtp"]
