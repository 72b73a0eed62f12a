"""The lines for requests in the table of routes."""

ENTRIES = {}
