"""The consumer library's public names and signatures, as a stub that griffe can compare."""

import dataclasses
import inspect
from pathlib import Path

import griffe

from pin_identity import consumer


def stub():
    lines = []
    for module in consumer, consumer.testing:
        for name in module.__all__:
            if inspect.isclass(value := getattr(module, name)):
                lines += _class_stub(value)
            elif inspect.isfunction(value):
                lines += [f"def {name}{inspect.signature(value)}: ..."]
    return "\n".join([*lines, ""])


def _class_stub(class_):
    bases = ", ".join(base.__name__ for base in class_.__bases__)
    lines = [f"class {class_.__name__}({bases}):", "    ..."]
    if dataclasses.is_dataclass(class_):
        return lines + [f"    {field.name}: object" for field in dataclasses.fields(class_)]
    for member, value in vars(class_).items():
        if isinstance(value, property) and not member.startswith("_"):
            lines += ["    @property", f"    def {member}{inspect.signature(value.fget)}: ..."]
        elif inspect.isroutine(value) and (member.endswith("__") or member[0] != "_"):
            lines += ["    @classmethod"] * isinstance(value, classmethod)
            lines += [f"    def {member}{inspect.signature(inspect.unwrap(value))}: ..."]
    return lines


def library_breaks(old, new):
    was, now = (griffe.visit("consumer", Path("consumer.py"), code) for code in (old, new))
    for breakage in griffe.find_breaking_changes(was, now):
        yield f"{breakage.obj.path}: {breakage.kind.value}"
    # griffe does not notice a changed base when the number of bases stays.
    for name in was.classes.keys() & now.classes.keys():
        if str(was[name].bases[0]) not in ("object", *map(str, now[name].bases)):
            yield f"consumer.{name}: Base class was replaced"
