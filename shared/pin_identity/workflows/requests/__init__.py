"""Eligibilities, which say who may ask for a role, and the access requests made under them."""
