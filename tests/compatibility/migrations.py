"""A released migration has run on somebody's database, so it can never change."""

from hashlib import sha256


def checksums(scripts):
    return {name: sha256(script.encode()).hexdigest() for name, script in scripts.items()}


def migration_breaks(released, scripts):
    current = checksums(scripts)
    for name, checksum in released.items():
        if current.get(name) != checksum:
            yield f"{name} was edited or removed"
    for name in current.keys() - released.keys():
        if name < max(released):
            yield f"{name} would run before a released migration"
