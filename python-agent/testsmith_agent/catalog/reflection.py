"""What the live classes around a subject and their sources say together."""

import ast
import contextlib
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from testsmith_agent.builds import Build
from testsmith_agent.catalog import recipes
from testsmith_agent.catalog.annotations import Annotations
from testsmith_agent.catalog.usage import Usage
from testsmith_agent.code.source import Function, last_name
from testsmith_agent.names import is_class

MAX_SUBCLASSES = 6


class Reflection:
    def __init__(self, build: Build) -> None:
        source = build.source(build.subjects[0])
        assert source
        self.build, self.source, self.annotations = build, source, Annotations(build)
        self.classes = {it: self.attribute_names(it) for it in self._visible_classes()}
        self._usages: dict[str, Usage | None] = {}

    def _visible_classes(self) -> Iterator[type]:
        """The project's classes that the module defines or imports."""
        pending = list(self.annotations.scope(self.source.module).values())
        for value in pending:
            if is_class(value) and self.build.is_own(value.__module__):
                yield value
                inner = (it for it in vars(value).values() if is_class(it))
                pending += [
                    it for it in inner if it.__qualname__.startswith(f"{value.__qualname__}.")
                ]

    def usage(self, module: str) -> Usage | None:
        if module not in self._usages:
            source = self.build.source(module)
            self._usages[module] = Usage(source, self.annotations, self.classes) if source else None
        return self._usages[module]

    def source_of(self, function: Any, name: str, owner: type | None) -> Function | None:
        module = owner.__module__ if owner else self.source.module
        source = self.build.source(module)
        place = f"{module}${owner.__qualname__.replace('.', '$')}" if owner else module
        found = source.functions.get((place, name)) if source else None
        code = getattr(function, "__code__", None)
        if source and not found and code and code.co_filename == source.path:
            return source.by_first_line.get(code.co_firstlineno, (None,))[0]
        return found

    def attribute_names(self, cls: type) -> set[str]:
        return {*dir(cls), *self.instance_attributes(cls)}

    def instance_attributes(self, cls: type) -> dict[str, None]:
        found = dict.fromkeys(
            [*getattr(cls, "__dataclass_fields__", ()), *getattr(cls, "_fields", ())]
        )
        found |= dict.fromkeys(getattr(cls, "__pydantic_fields__", ()))
        for owner in cls.__mro__:
            made = (self.source_of(None, it, owner) for it in ("__init__", "__post_init__"))
            for node in (node for it in made if it for node in it.nodes):
                is_stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
                if is_stored and last_name(getattr(node, "value", None)) == "self":
                    found[last_name(node)] = None
        return found

    def subclasses(self, cls: type) -> list[type]:
        found = [it for it in self.classes if cls in it.__mro__[1:]]
        if cls is not object and not recipes.has_recipe(cls):
            known: list[type] = type.__subclasses__(cls)
            found += [it for it in known if self.build.is_own(it.__module__)]
        return list(dict.fromkeys(found))[:MAX_SUBCLASSES]


@contextlib.contextmanager
def true_homes(build: Build) -> Iterator[None]:
    """Many packages put their own name into the `__module__` of the classes that they offer."""
    claimed: dict[type, str] = {}
    for name in filter(build.is_own, list(sys.modules)):
        own = getattr(sys.modules[name], "__dict__", {})
        for cls in [it for it in own.values() if is_class(it) and it.__module__ != name]:
            methods = (it for it in vars(cls).values() if type(it) is FunctionType)
            is_here = any(it.__globals__ is own for it in methods)
            is_package = name.startswith(f"{cls.__module__}.")
            if is_here and is_package:
                claimed[cls] = cls.__module__
                type.__setattr__(cls, "__module__", name)
    try:
        yield
    finally:
        for cls, home in claimed.items():
            type.__setattr__(cls, "__module__", home)
