"""The Lambda handlers, one package for each function."""

import gc
import os

# Imports and batches make many objects and next to no garbage. By default the collector would walk
# them after every few hundred.
gc.set_threshold(50_000)
# Looking for plugins reads the metadata of every installed package, at each cold start.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
