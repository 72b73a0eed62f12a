"""The lines for notices in the table of routes."""

ENTRIES = {}
