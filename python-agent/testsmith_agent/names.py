"""How a test names a class or a function: by a module to import, and a path from there."""

import functools
import keyword
import re
import sys
from typing import Any, TypeGuard

Name = tuple[str, str]

# In a template, this stands for a name until the suite's imports are chosen.
PLACEHOLDER = re.compile("«([^:»]*):([^»]*)»")


def is_identifier(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)


def placeholder(name: Name) -> str:
    return f"«{name[0]}:{name[1]}»"


def find(name: Name) -> Any:
    """None unless the module has been imported, and has it."""
    found: Any = sys.modules.get(name[0])
    for part in filter(None, name[1].split(".")):
        found = getattr(found, "__dict__", {}).get(part)
    return found


@functools.cache
def name_of(cls: type) -> Name | None:
    """A package that offers a class of its private module is preferred to that module."""
    module, path = cls.__module__, cls.__qualname__
    if not isinstance(module, str) or not all(map(is_identifier, f"{module}.{path}".split("."))):
        return None
    parts = module.split(".")
    public = next((at for at, it in enumerate(parts) if it.startswith("_")), len(parts))
    homes = (".".join(parts[:public]), module.lstrip("_"), module)
    return next(((it, path) for it in homes if find((it, path)) is cls), None)


@functools.cache
def nameable_classes(cls: type) -> list[Name]:
    """The class and its ancestors, the nearest first."""
    return [name for it in cls.__mro__ if (name := name_of(it))]


def is_class(value: object) -> TypeGuard[type]:
    """`isinstance` would ask a lazy proxy for its class, and so set it up."""
    return issubclass(type(value), type)
