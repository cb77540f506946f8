"""The types and operations of a catalog, as they are collected and as the controller gets them."""

import enum
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from testsmith_agent import names
from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.shapes import ANY, BOOL, FLOAT, INT, KEY, NONE, STR, VOID, Shape
from testsmith_agent.catalog.signatures import Parameter

MAX_TYPES = 600
_LITERALS = set(shapes.LITERALS.values())


@dataclass
class Operation:
    """One thing that a statement can do. `members` says what its templates mean."""

    name: str
    template: str
    parameters: list[Parameter]
    result: Shape
    # One of "inspector", "modifier", "maker" and "target".
    role: str = "maker"
    # One of "constructor", "method", "constant", "read", "write", "array" and "stand_in".
    kind: str = "constructor"
    # One of "expression", "statement", "elements", "record" and "mock".
    form: str = "expression"
    callee: str = ""
    has_receiver: bool = False
    # The owner and the name of the function that it runs.
    runs: tuple[str, str] = ("", "")
    is_own: bool = False
    is_public: bool = True
    # Another operation reaches its code as a person would.
    is_awkward: bool = False
    # The function, the class or the constant itself, by which a seed's source is matched.
    value: Any = None
    commands: list[str] = field(default_factory=list)
    awaited: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.runs[0]} {self.name} {self.callee} {self.template}"


def holes(*types: Shape) -> list[Parameter]:
    return [Parameter("", it, "hole") for it in types]


class Table:
    def __init__(self) -> None:
        self.types: dict[Shape, int] = {}
        self.operations: list[Operation] = []
        # The types whose makers and inspectors have yet to be added, each with its depth.
        self.pending: deque[tuple[Shape, int]] = deque()
        self.inspectors: dict[Shape, list[int]] = {}
        # What a test passes where anything would do.
        self.anything = [INT, INT, INT, INT, STR, STR, STR, STR, FLOAT, BOOL]
        self.anything += [
            Shape("list", (INT,)),
            shapes.mapping(STR, INT),
            Shape("fixed", (INT, INT)),
        ]
        self.depth = 0
        for it in (VOID, *shapes.LITERALS.values(), ANY, KEY):
            self.intern(it)

    def intern(self, shape: Shape) -> int:
        if shape not in self.types:
            if len(self.types) >= MAX_TYPES and shape.kind != "class":
                return self.types[ANY]
            self.types[shape] = len(self.types)
            self.pending.append((shape, self.depth + 1))
            for member in self._substitutes(shape):
                self.intern(member)
        return self.types[shape]

    def add(self, operation: Operation) -> int:
        for shape in (operation.result, *(it.shape for it in operation.parameters)):
            self.intern(shape)
        self.operations.append(operation)
        return len(self.operations) - 1

    def _substitutes(self, shape: Shape) -> list[Shape]:
        open_types = {ANY: self.anything, KEY: [INT, STR]}
        return [
            it for it in open_types.get(shape, shape.parts * (shape.kind == "union")) if it != NONE
        ]

    def describe(self) -> dict[str, Any]:
        return {
            "types": [self._describe_type(it) for it in list(self.types)],
            "operations": [self._describe_operation(it) for it in self.operations],
        }

    def _describe_type(self, shape: Shape) -> dict[str, Any]:
        is_class = shape.kind in ("class", "mock") and shape.cls is not None
        owner = _home(shape.cls) if is_class else "builtins"
        accepted = self.types.items() if shape not in _LITERALS else [(shape, self.types[shape])]
        return {
            "name": owner if is_class else f"builtins.{shape.kind}",
            "simple_name": shape.cls.__name__ if is_class else _NOUNS.get(shape.kind, shape.kind),
            "literal": shape.kind if shape in _LITERALS else None,
            "substitutes": [self.intern(it) for it in self._substitutes(shape)],
            "accepts": [number for it, number in accepted if shapes.accepts(shape, it)],
            "inspectors": self.inspectors.get(shape, []),
            "is_enum": is_class and issubclass(shape.cls, enum.Enum),
        }

    def _describe_operation(self, own: Operation) -> dict[str, Any]:
        parameters = [
            {"name": it.name, "passing": it.passing, "is_optional": it.is_optional}
            | {"is_nullable": it.shape.is_nullable}
            for it in own.parameters
        ]
        plan = {
            **{
                it: getattr(own, it)
                for it in ("name", "form", "template", "callee", "has_receiver")
            },
            "parameters": parameters,
            "commands": own.commands,
            "awaited": own.awaited,
            "is_typed": own.form != "mock" and all(it.is_typed for it in own.parameters),
        }
        facts = ("key", "kind", "role", "runs", "is_own", "is_public", "is_awkward")
        return {
            **{it: getattr(own, it) for it in facts},
            "inputs": [self.intern(it.shape) for it in own.parameters],
            "result": self.intern(own.result),
            "plan": plan,
        }


_NOUNS = {
    **dict.fromkeys(("any", "union", "unknown", "constant"), "value"),
    **dict.fromkeys(("list", "set", "frozenset", "tuple", "fixed", "deque", "iterator"), "items"),
    **dict.fromkeys(("dict", "record"), "mapping"),
    "str": "text",
    "bytes": "data",
    "path_text": "path",
    "callable": "function",
    "mock": "collaborator",
    "type": "kind",
    "int": "number",
    "float": "number",
    "bool": "flag",
}


def _home(cls: type) -> str:
    return f"{cls.__module__}${cls.__qualname__.replace('.', '$')}"


def reference(cls: type) -> str | None:
    """How a template names a class."""
    name = names.name_of(cls)
    return names.placeholder(name) if name else None
