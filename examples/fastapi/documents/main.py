"""The app that gunicorn serves. Importing it connects to nothing, so `--preload` is safe."""

import logging

from documents import settings
from documents.app import create_app
from documents.store import Store
from pin_identity_consumer import AccessCache


def follow() -> AccessCache:
    return AccessCache.follow(
        name="documents",
        max_lag=settings.MAX_LAG_SECONDS,
        timeout=settings.CATCH_UP_SECONDS,
        **settings.kafka_options(),
    )


logging.basicConfig(format="[%(asctime)s] [%(process)d] [%(levelname)s] %(name)s: %(message)s")
app = create_app(Store(settings.database_path()), open_cache=follow)
