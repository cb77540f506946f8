"""What a function calls, reads and writes, and the constants in it. Calls are matched by name."""

import ast
import enum
import re
import struct
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from testsmith_agent.code.patterns import portable
from testsmith_agent.code.source import Function, Source, body, last_name, parameters

MAX_CONSTANTS = 400
MAX_TEXT = 1000
CHANGING_METHODS = {
    *("append", "appendleft", "extend", "insert", "remove", "pop", "popleft", "popitem", "clear"),
    *("add", "discard", "update", "setdefault", "sort", "reverse", "move_to_end", "write"),
}
_BUILTIN_METHODS = {"len": "__len__", "str": "__str__", "repr": "__repr__", "iter": "__iter__"}
_ITEM_METHODS = {ast.Load: "__getitem__", ast.Store: "__setitem__", ast.Del: "__delitem__"}
_PATTERN_FUNCTIONS = {
    "compile",
    "match",
    "fullmatch",
    "search",
    "sub",
    "split",
    "findall",
    "finditer",
}


def mentions(function: Function) -> Iterator[tuple[str, int]]:
    """The names of whatever it may call, each with its line."""
    for node in function.nodes:
        if isinstance(node, ast.Name | ast.Attribute):
            name = last_name(node)
            yield "__init__" if name == "cls" else _BUILTIN_METHODS.get(name, name), node.lineno
        elif isinstance(node, ast.Subscript) and last_name(node.value) == "self":
            yield _ITEM_METHODS[type(node.ctx)], node.lineno


def resolve(name: str, source: Source) -> list[Function]:
    """The functions of a module that a name may stand for. A class stands for its constructor."""
    owners = [it for it in source.classes if it.endswith(f"${name}")]
    made = ((owner, it) for owner in owners for it in ("__new__", "__init__", "__post_init__"))
    return source.named(name) + [source.functions[it] for it in made if it in source.functions]


def callees(function: Function, source: Source) -> list[Function]:
    names = dict.fromkeys(name for name, _ in mentions(function))
    if function.name == "__init__":
        names["__post_init__"] = None
    return [it for name in names for it in resolve(name, source) if it is not function]


def fields(function: Function) -> Iterator[tuple[str, int, bool]]:
    """The attributes and globals that it uses, each with its line and whether it may change it."""
    declared = {name for it in function.nodes if isinstance(it, ast.Global) for name in it.names}
    for node in function.nodes:
        if isinstance(node, ast.Attribute):
            yield node.attr, node.lineno, not isinstance(node.ctx, ast.Load)
        elif isinstance(node, ast.Name):
            is_read = isinstance(node.ctx, ast.Load)
            if is_read or node.id in declared or not function.definitions:
                yield node.id, node.lineno, not is_read
        is_changed = isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS
        is_changed |= isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if is_changed and isinstance(node, ast.Attribute | ast.Subscript) and last_name(node.value):
            yield last_name(node.value), node.lineno, True


def is_accessor(function: Function) -> bool:
    """Whether it only returns an attribute, or only assigns its parameters to attributes."""

    def is_plain(statement: ast.stmt) -> bool:
        match statement:
            case ast.Return(value=ast.Attribute(value=ast.Name(id="self"))) | ast.Pass():
                return True
            case ast.Assign(targets=[ast.Attribute()]) | ast.AnnAssign(target=ast.Attribute()):
                return isinstance(statement.value, ast.Name | ast.Constant)
            case ast.Expr(value=ast.Constant()):
                return True
        return False

    return all(is_plain(it) for own in function.definitions for it in body(own))


class Constants:
    def __init__(self) -> None:
        self.integers: dict[int, None] = {}
        self.floats: dict[float, None] = {}
        self.texts: dict[str, None] = {}
        self.patterns: dict[str, None] = {}

    def add(self, value: Any, depth: int = 3) -> None:
        kind = type(value)
        if kind is int and abs(value) < 1 << 63:
            self.integers[value] = None
        elif kind is float or (kind is int and abs(value) < 1e300):
            self.floats[float(value)] = None
        elif kind in (str, bytes) and len(value) <= MAX_TEXT:
            self.texts[value if kind is str else value.decode("latin-1")] = None
        elif kind is re.Pattern:
            self.patterns[portable(value)] = None
        elif isinstance(value, enum.EnumMeta):
            members: dict[str, Any] = dict(value.__members__)
            self.add([[name, it.value] for name, it in members.items()], depth)
        elif depth and issubclass(kind, dict | list | tuple | set | frozenset):
            items = dict.items(value) if issubclass(kind, dict) else value
            for element in islice(items, MAX_CONSTANTS // 4):
                self.add(element, depth - 1)

    def add_code(self, nodes: list[ast.AST], names: Mapping[str, Any]) -> None:
        """`names` are the module's globals, whose values count where the code mentions them."""
        for node in nodes:
            match node:
                case ast.Constant(value=value):
                    self.add(value)
                case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as it)):
                    self.add(-it)
                case ast.Name(id=name) | ast.Attribute(attr=name) if not name.startswith("__"):
                    self.add(names.get(name))
                case ast.Call(
                    func=ast.Attribute(value=ast.Name(id="re"), attr=name),
                    args=[ast.Constant(value=str(text)), *_],
                ) if name in _PATTERN_FUNCTIONS:
                    try:
                        self.add(re.compile(text))
                    except re.error:
                        continue


def describe(function: Function, source: Source, names: Mapping[str, Any]) -> dict[str, Any]:
    """A method of the controller's `Code`."""
    constants = Constants()
    defaults = [node for it in function.definitions for node in ast.walk(it.args)]
    constants.add_code(function.nodes + defaults, names)
    used = list(fields(function))
    read = dict.fromkeys(name for name, _, is_written in used if not is_written)
    own = parameters(function.definitions[-1]) if function.definitions else []
    return {
        "class": function.owner,
        "name": function.name,
        "descriptor": "()",
        "in_subject": True,
        "is_inline": False,
        "is_accessor": bool(function.definitions) and is_accessor(function),
        "digest": function.digest,
        **as_json(constants),
        "tested_types": [],
        "cast_types": [],
        "fields_read": [it for it in read if it not in {"self", *(it.arg for it in own)}],
        "fields_written": list(dict.fromkeys(it[0] for it in used if it[2])),
        "parameters": [],
        "calls": [[it.owner, it.name, "()"] for it in callees(function, source)],
    }


def as_json(constants: Constants) -> dict[str, Any]:
    def first(values: Mapping[Any, None]) -> list[Any]:
        return list(islice(values, MAX_CONSTANTS))

    bits = (struct.unpack("<q", struct.pack("<d", it))[0] for it in first(constants.floats))
    return {
        "integers": first(constants.integers),
        "float_bits": list(bits),
        "texts": [units(it) for it in first(constants.texts)],
        "patterns": first(constants.patterns),
    }


def units(text: str) -> list[int]:
    return list(memoryview(text.encode("utf-16-le", "surrogatepass")).cast("H"))
