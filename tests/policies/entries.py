"""The lines for policies in the table of routes."""

ENTRIES = {}
