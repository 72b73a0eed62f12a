"""The lines for teams in the table of routes."""

ENTRIES = {}
