"""The rules of access. Nothing here does I/O."""
