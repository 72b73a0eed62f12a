"""What a newer OpenAPI document or JSON Schema would break for those who use an older one.

It errs towards alarm: a change to a keyword that it does not know counts as a break.
"""

from dataclasses import dataclass, field
from operator import ge, le

_PROSE = {"title", "description", "summary", "example", "examples", "$schema", "$defs"}
# Whether the first limit admits all that the second does.
_ADMITS = dict.fromkeys(["maximum", "exclusiveMaximum", "maxLength", "maxItems"], ge)
_ADMITS |= dict.fromkeys(["minimum", "exclusiveMinimum", "minLength", "minItems"], le)
_ADMITS |= dict.fromkeys(["type", "enum"], set.issuperset)
# Readers are told to expect new members of these.
_OPEN_ENUMS = {"ChangeReason", "EventType", "RevokeReason"}


@dataclass
class _Value:
    required: bool = True
    open_enum: bool = False
    keywords: dict = field(default_factory=dict)


def openapi_breaks(old, new):
    for path, operations in old["paths"].items():
        for method, was in operations.items():
            name = f"{method.upper()} {path}"
            if not (now := new["paths"].get(path, {}).get(method)):
                yield f"{name} is gone"
                continue
            for key in "operationId", "security":
                if was[key] != now[key]:
                    yield f"{name} has another {key}"
            for status in now["responses"].keys() - was["responses"].keys():
                if status.startswith("2"):
                    yield f"{name} has a new success, {status}"
            yield from _input_breaks(_inputs(was, old, name), _inputs(now, new, name))
            yield from _output_breaks(_outputs(was, old, name), _outputs(now, new, name))


def event_breaks(old, new):
    return _output_breaks(_flatten(old, old, "event"), _flatten(new, new, "event"))


def _input_breaks(old, new):
    """All that was accepted must still be, and mean the same."""
    yield from (f"{name} is no longer read" for name in old.keys() - new.keys())
    for name, now in new.items():
        was = old.get(name)
        parent = name.rpartition(" > ")[0]
        in_new_object = parent in new and parent not in old
        if now.required and not (was and was.required) and not in_new_object:
            yield f"{name} is now required"
        if was:
            yield from (f"{name} has a stricter {key}" for key in _stricter(now, than=was))
            if was.keywords.get("default") != now.keywords.get("default"):
                yield f"{name} has another default"


def _output_breaks(old, new):
    """All that was promised must still be."""
    for name, was in old.items():
        if not (now := new.get(name)):
            yield f"{name} is gone"
            continue
        if was.required and not now.required:
            yield f"{name} may now be missing"
        for key in _stricter(was, than=now):
            if not (key == "enum" and was.open_enum):
                yield f"{name} has a looser {key}"
        if lost := was.keywords.get("enum", set()) - now.keywords.get("enum", set()):
            yield f"{name} has lost the values {sorted(lost)}"


def _stricter(value, *, than):
    for key, limit in value.keywords.items():
        other = than.keywords.get(key)
        if key != "default" and limit != other:
            admits = _ADMITS.get(key)
            if other is None or not (admits and admits(limit, other)):
                yield key


def _inputs(operation, document, name):
    values = {}
    for each in operation["parameters"]:
        place = f"{name} > {each['in']} {each['name']}"
        values |= _flatten(each["schema"], document, place, each["required"])
    body = operation.get("requestBody", {"content": {}})
    for media, content in body["content"].items():
        values |= _flatten(content["schema"], document, f"{name} > {media}", body["required"])
    return values


def _outputs(operation, document, name):
    values = {}
    for status, response in operation["responses"].items():
        for part, content in (response.get("headers", {}) | response["content"]).items():
            values |= _flatten(content["schema"], document, f"{name} > {status} {part}")
    return values


def _flatten(schema, document, name, required=True):
    """Each value that the schema describes, by its path."""
    value = _Value(required)
    values = {name: value}
    for part in _parts(schema, document):
        value.open_enum |= part.get("title") in _OPEN_ENUMS
        for key, setting in part.items():
            if key == "properties":
                for child, described in setting.items():
                    needed = child in part.get("required", ())
                    values |= _flatten(described, document, f"{name} > {child}", needed)
            elif key in ("items", "additionalProperties") and isinstance(setting, dict):
                values |= _flatten(setting, document, f"{name} > *")
            elif key in ("type", "enum"):
                members = setting if isinstance(setting, list) else [setting]
                value.keywords.setdefault(key, set()).update(members)
            elif key not in {"required", "$ref", "allOf", "anyOf", *_PROSE}:
                value.keywords[key] = setting
    return values


def _parts(schema, document):
    """The documents use `anyOf` only to allow null, and `allOf` only to add properties."""
    yield schema
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from _parts(target, document)
    for part in schema.get("anyOf", []) + schema.get("allOf", []):
        yield from _parts(part, document)
