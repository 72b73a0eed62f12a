"""The local stack, which runs the real handlers without AWS."""
