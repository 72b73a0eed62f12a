"""The lines for schedules in the table of routes."""

ENTRIES = {}
