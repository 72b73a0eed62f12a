"""The commands' side of the HTTP API: requests, look-ups, and CSV import and export."""
