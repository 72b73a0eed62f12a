"""The lines for reviews in the table of routes."""

ENTRIES = {}
