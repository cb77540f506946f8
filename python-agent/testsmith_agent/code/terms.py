"""Describes conditions and results in the words of the source, for tests to be named by."""

import ast
from typing import Any

from testsmith_agent.code.source import Definition, last_name, parameters

Term = dict[str, Any]

_UNKNOWN: Term = {"kind": "unknown"}
_RELATIONS: dict[type, tuple[str, str]] = {
    ast.Eq: ("equal", "unequal"),
    ast.NotEq: ("unequal", "equal"),
    ast.Is: ("equal", "unequal"),
    ast.IsNot: ("unequal", "equal"),
    ast.Lt: ("below", "at_least"),
    ast.GtE: ("at_least", "below"),
    ast.Gt: ("above", "at_most"),
    ast.LtE: ("at_most", "above"),
}
_OPERATORS: dict[type, str] = {
    ast.Add: "plus",
    ast.Sub: "minus",
    ast.Mult: "times",
    ast.Div: "over",
    ast.FloorDiv: "over",
    ast.Mod: "mod",
}


def _term(kind: str, value: object) -> Term:
    return {"kind": kind, "value": value}


def _member(name: str, receiver: Term | None, arguments: list[Term]) -> Term:
    return _term("member", {"name": name.strip("_"), "receiver": receiver, "arguments": arguments})


class Scope:
    """The names of one function."""

    def __init__(self, function: Definition | None) -> None:
        self.parameters = {it.arg for it in parameters(function)} if function else set()

    def decisions(self, condition: ast.expr, edge: int) -> list[dict[str, Any]]:
        left, right, relations = self.term(condition), _UNKNOWN, ("true", "false")
        if isinstance(condition, ast.Compare) and len(condition.ops) == 1:
            left, right = self.term(condition.left), self.term(condition.comparators[0])
            if type(condition.ops[0]) in _RELATIONS:
                relations = _RELATIONS[type(condition.ops[0])]
            else:
                left, right = _member("contains", right, [left]), _UNKNOWN
        flags = dict.fromkeys(("is_case", "throws", "returns", "is_character"), False)
        return [
            {"edge": edge + way, "left": left, "relation": relation, "right": right, **flags}
            for way, relation in enumerate(relations)
        ]

    def term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=None):
                return {"kind": "null"}
            case ast.Constant(value=str(text)):
                return _term("text", text.encode(errors="replace").decode())
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e18:
                return _term("number", str(number + 0))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
                return self.term(ast.Constant(-number))
            case ast.Name(id="self"):
                return {"kind": "this"}
            case ast.Name() | ast.Attribute() if last_name(node).isupper():
                return _term("constant", last_name(node).strip("_"))
            case ast.Name(id=name):
                facts = {"is_parameter": name in self.parameters, "is_counter": False}
                return _term("variable", {"name": name.strip("_"), "origin": _UNKNOWN, **facts})
            case ast.Attribute(value=owner, attr=name):
                return _member(name, self.term(owner), [])
            case ast.Call(func=ast.Name(id="len"), args=[sized]):
                return _member("length", self.term(sized), [])
            case ast.Call(func=ast.Name(id="isinstance"), args=[value, kinds]):
                first = kinds.elts[0] if isinstance(kinds, ast.Tuple) and kinds.elts else kinds
                return _term("instance_of", [self.term(value), last_name(first)])
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments):
                return _member(name, self.term(owner), [self.term(it) for it in arguments])
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return _member(name, None, [self.term(it) for it in arguments])
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                word = _OPERATORS[type(operator)]
                return _term("operation", [self.term(left), word, self.term(right)])
            case ast.Await(value=value) | ast.NamedExpr(value=value):
                return self.term(value)
        return _UNKNOWN
