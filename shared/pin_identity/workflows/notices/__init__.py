"""Notices: the inbox, the warnings that a job adds to it, and mail."""
