"""The web console: pages that are rendered on the server, over the public API. Start at `app`."""
