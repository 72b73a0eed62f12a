"""A small documents service that enforces access with pin_identity_consumer."""
