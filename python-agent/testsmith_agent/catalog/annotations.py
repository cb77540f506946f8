"""Reads annotations, also those that are texts or name what only a type checker imports."""

import ast
import builtins
import collections
import contextlib
import io
import numbers
import os
import pathlib
import re
import sys
import types
import typing
from collections import abc
from typing import Any

from testsmith_agent.builds import Build
from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.shapes import ANY, BYTES, FLOAT, INT, NONE, STR, Field, Shape, union
from testsmith_agent.code.source import last_name

MAX_DEPTH = 5
_PLAIN: dict[Any, Shape] = {
    **dict.fromkeys((Any, object), ANY),
    **dict.fromkeys((numbers.Number, numbers.Real, typing.SupportsFloat), union([INT, FLOAT])),
    **dict.fromkeys((numbers.Integral, typing.SupportsInt, typing.SupportsIndex), INT),
    **dict.fromkeys((typing.IO, typing.TextIO, io.TextIOBase), shapes.of_class(io.StringIO)),
    **dict.fromkeys((typing.BinaryIO, io.BufferedIOBase), shapes.of_class(io.BytesIO)),
    abc.Hashable: shapes.KEY,
    abc.Sized: shapes.container("list", ANY),
    os.PathLike: shapes.of_class(pathlib.Path),
    typing.AnyStr: union([STR, STR, BYTES]),
}
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Container, abc.Reversible)
_SETS = (set, abc.Set, abc.MutableSet)
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_TRANSPARENT = {"Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "InitVar"}


class Annotations:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._scopes: dict[str, dict[str, Any]] = {}

    def scope(self, module: str) -> dict[str, Any]:
        """A module's names, with those that it defines under `if TYPE_CHECKING`."""
        if module not in self._scopes:
            own = vars(sys.modules.get(module, builtins))
            scope = self._scopes[module] = {**vars(typing), **own}
            source = self._build.source(module)
            tests = (it for it in source.top.statements if isinstance(it, ast.If)) if source else ()
            for block in (it.body for it in tests if last_name(it.test) == "TYPE_CHECKING"):
                for statement in block:
                    with contextlib.suppress(Exception):
                        exec(compile(ast.Module([statement], []), "<types>", "exec"), scope)  # noqa: S102
            scope.update(own)
        return self._scopes[module]

    def evaluate(self, text: str, module: str) -> Any:
        try:
            return eval(text, self.scope(module))
        except Exception:  # noqa: BLE001
            return Any

    def shape(self, hint: Any, module: str, owner: type | None, depth: int = MAX_DEPTH) -> Shape:
        """`owner` is the class that `Self` stands for."""
        hint = getattr(hint, "__forward_arg__", hint)
        if depth == 0:
            return ANY
        if isinstance(hint, str):
            return self.shape(self.evaluate(hint, module), module, owner, depth - 1)
        if hint is None:
            return NONE

        def inner(it: Any) -> Shape:
            return self.shape(it, module, owner, depth - 1)

        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        name = getattr(origin, "_name", None) or getattr(origin, "__name__", type(origin).__name__)
        if not isinstance(origin, abc.Hashable):
            return ANY
        if origin in _PLAIN:
            return inner(io.BytesIO) if arguments == (bytes,) else _PLAIN[origin]
        if origin in (typing.Union, types.UnionType):
            return union(map(inner, arguments))
        if name == "Literal":
            return union(map(constant, arguments))
        if name in _TRANSPARENT:
            return inner(arguments[0] if arguments else getattr(hint, "type", Any))
        if name in ("Self", "LiteralString"):
            return shapes.of_class(owner or object) if name == "Self" else STR
        if isinstance(hint, typing.TypeVar):
            return union(map(inner, hint.__constraints__ or [hint.__bound__ or Any]))
        for alias in ("__supertype__", "__value__"):
            if not isinstance(origin, type) and hasattr(origin, alias):
                return inner(getattr(origin, alias))
        if not isinstance(origin, type):
            return ANY
        if hasattr(origin, "__required_keys__"):
            keys = _annotations_of(origin).items()
            own = [(key, self.shape(it, origin.__module__, None, depth - 1)) for key, it in keys]
            fields = (Field(key, it, key not in origin.__required_keys__) for key, it in own)
            return Shape("record", fields=tuple(fields))
        if name == "Callable":
            given = arguments[0] if arguments and isinstance(arguments[0], list) else None
            result = inner(arguments[-1]) if arguments else ANY
            return Shape(
                "callable", (result, *map(inner, given or ())), source="()" * (given == [])
            )
        if origin is type:
            bound = inner(arguments[0]) if arguments else ANY
            return union(Shape("type", cls=it.cls) for it in bound.members)
        if origin is tuple and arguments and arguments[-1] is not ...:
            return Shape("fixed", tuple(map(inner, arguments)))
        return _generic(origin, [inner(it) for it in arguments[:2] if it is not ...] + [ANY, ANY])

    def of_attributes(self, cls: type) -> dict[str, Shape]:
        """What a class and its ancestors declare."""
        declared = ((it, own) for own in cls.__mro__[::-1] for it in _annotations_of(own).items())
        return {it[0]: self.shape(it[1], own.__module__, cls) for it, own in declared}

    def of_text(self, text: str, module: str) -> Shape | None:
        """The type that a docstring gives in words, such as `int or str, optional`."""
        found = [self.shape(it, module, None) for it in re.findall(r"[A-Za-z_][\w.]*", text)[:4]]
        found += [STR] * ("string" in text) + [INT] * ("integer" in text)
        found = [it for it in found if it != ANY]
        return union(found) if found else None


def _annotations_of(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    # For `type` and some other builtins, this entry is a descriptor.
    own = vars(cls).get("__annotations__")
    return dict(own) if isinstance(own, dict) else {}


def _generic(origin: type, arguments: list[Shape]) -> Shape:
    first, second = arguments[:2]
    if origin in _LISTS or origin in _SETS:
        return shapes.container("list" if origin in _LISTS else "set", first)
    if origin in (tuple, frozenset, collections.deque):
        return shapes.container(origin.__name__, first)
    if origin in _MAPPINGS:
        return shapes.mapping(first, second)
    if origin is abc.Iterable:
        return shapes.iterable(first)
    if origin in (abc.Iterator, abc.Generator):
        return Shape("iterator", (first,))
    if origin in (abc.Awaitable, abc.Coroutine):
        return Shape("awaitable", (first,))
    return shapes.of_class(origin)


def constant(value: Any) -> Shape:
    """One value, if a test can write it down, and otherwise any of its class."""
    is_plain = type(value) in (int, bool) or (
        type(value) in (str, bytes) and re.fullmatch(r"b?'[ !#%-&(-~]*'", ascii(value))
    )
    if not is_plain:
        return shapes.of_value(value)
    return Shape("constant", source=ascii(value).replace("'", '"'))
