"""The types of values that a test can make."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from testsmith_agent.names import is_class


@dataclass(frozen=True)
class Field:
    """A key of a record, or an attribute or a method of a stand-in."""

    name: str
    shape: "Shape"
    is_optional: bool = False
    # For a method: "query", "command" if its result is never used, or "" for what is no method.
    use: str = ""
    is_awaited: bool = False


@dataclass(frozen=True)
class Shape:
    kind: str
    # The members of a union, which repeat by their weight, or the types of a container's elements.
    # For a callable: its result, then its parameters if their number is known.
    parts: tuple["Shape", ...] = ()
    cls: Any = None
    fields: tuple[Field, ...] = ()
    # For a constant: the source of its value.
    source: str = ""

    @property
    def members(self) -> tuple["Shape", ...]:
        return self.parts if self.kind == "union" else (self,)

    @property
    def is_nullable(self) -> bool:
        return NONE in self.members or self == ANY


VOID, NONE, ANY, KEY = Shape("void"), Shape("none"), Shape("any"), Shape("key")
INT, FLOAT, BOOL, STR, BYTES = (Shape(it) for it in ("int", "float", "bool", "str", "bytes"))
# A result of which nothing is known, and the path of a file as a text.
UNKNOWN, PATH_TEXT = Shape("unknown"), Shape("path_text")
LITERALS = {int: INT, float: FLOAT, bool: BOOL, str: STR, bytes: BYTES}
MAX_MEMBERS = 40


def union(shapes: Iterable[Shape]) -> Shape:
    members = [member for it in shapes for member in it.members]
    members = members if len(members) <= MAX_MEMBERS else list(dict.fromkeys(members))[:MAX_MEMBERS]
    if len(set(members)) == 1:
        return members[0]
    return Shape("union", tuple(members)) if members else ANY


def of_class(cls: type) -> Shape:
    """What `isinstance` accepts. A container's elements may be anything."""
    if cls in LITERALS:
        return LITERALS[cls]
    if cls in (list, set, frozenset, tuple):
        return container(cls.__name__, ANY)
    plain = {dict: mapping(KEY, ANY), object: ANY, type(None): NONE}
    return plain.get(cls) or Shape("class", cls=cls)


def container(kind: str, element: Shape) -> Shape:
    """The elements of a container are usually alike, so that they can be sorted or added."""
    if element not in (ANY, KEY):
        return Shape(kind, (element,))
    mixed = KEY if "set" in kind else element
    return union(Shape(kind, (it,)) for it in (INT, INT, INT, STR, STR, mixed))


def mapping(key: Shape, value: Shape) -> Shape:
    return Shape("dict", (KEY if key == ANY else key, value))


def iterable(element: Shape) -> Shape:
    return union([container("list", element)] * 3 + [Shape("iterator", (element,))])


def of_value(value: Any, depth: int = 2) -> Shape:
    kind = type(value)
    if depth and kind in (list, set, frozenset, tuple) and value:
        elements = [of_value(it, depth - 1) for it in list(value)[:8]]
        if kind is tuple and len(set(elements)) > 1:
            return Shape("fixed", tuple(elements))
        return container(kind.__name__, union(elements))
    if depth and kind is dict and value:
        keys, values = (
            union(of_value(it, depth - 1) for it in own) for own in (value, value.values())
        )
        return mapping(keys, values)
    if is_class(value):
        return Shape("type", cls=value)
    return (
        Shape("callable", (ANY,))
        if callable(value) and kind.__module__ == "builtins"
        else of_class(kind)
    )


def accepts(wanted: Shape, given: Shape) -> bool:
    if wanted == given or (wanted == ANY and given.kind not in ("void", "entry", "union")):
        return True
    if wanted.kind == "union":
        return any(accepts(it, given) for it in set(wanted.parts))
    if wanted == KEY:
        return given in (INT, STR)
    if wanted.kind != given.kind:
        is_stand_in = given.kind == "mock" and wanted.kind == "class"
        return is_stand_in and given.cls is wanted.cls
    if wanted.kind == "class":
        return wanted.cls in given.cls.__mro__
    if wanted.kind in ("list", "set", "tuple", "dict"):
        return all(map(accepts, wanted.parts, given.parts))
    return False
