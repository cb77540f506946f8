"""Infers the type of a value that has no annotation from what the code does with it."""

import ast
import datetime
import io
import pathlib
import re
from collections import abc
from dataclasses import dataclass, field
from decimal import Decimal

from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.annotations import Annotations
from testsmith_agent.catalog.shapes import (
    ANY,
    BOOL,
    BYTES,
    FLOAT,
    INT,
    KEY,
    NONE,
    STR,
    Field,
    Shape,
)
from testsmith_agent.code import facts
from testsmith_agent.code.source import Definition, Source, last_name, parameters

MAX_DEPTH = 3
MAX_USES = 150
_NUMBER = shapes.union([INT, INT, FLOAT])
_STANDARD = (str, dict, list, set, bytes, int, float, datetime.datetime, datetime.date)
_STANDARD += (datetime.timedelta, Decimal, pathlib.Path, io.StringIO, re.Pattern)  # type: ignore[assignment]
_TAKES = {
    **dict.fromkeys(("range", "chr", "hex", "bin", "islice", "randrange"), INT),
    **dict.fromkeys(("abs", "round", "divmod", "floor", "ceil", "sqrt", "log", "isnan"), _NUMBER),
    **dict.fromkeys(("int", "float", "Decimal"), shapes.union([INT, FLOAT, STR])),
    **dict.fromkeys(("ord", "match", "search", "fullmatch", "findall", "finditer"), STR),
    **dict.fromkeys(("sub", "split", "startswith", "endswith", "compile", "loads", "replace"), STR),
    **dict.fromkeys(("open", "exists", "isfile", "isdir", "listdir", "Path"), shapes.PATH_TEXT),
    **dict.fromkeys(("hash", "get", "pop", "setdefault"), KEY),
    "next": Shape("iterator", (ANY,)),
    "dict": shapes.mapping(KEY, ANY),
    "callable": Shape("callable", (ANY,)),
}
_ITERATING = {"iter", "list", "tuple", "set", "frozenset", "sorted", "reversed", "deque"}
_CONSUMING = {
    "sum",
    "min",
    "max",
    "any",
    "all",
    "zip",
    "enumerate",
    "chain",
    "extend",
    "join",
    "map",
}

# A node, with how many calls or assignments it is from the value that is asked about.
Use = tuple[ast.AST, int]


@dataclass
class Evidence:
    # Types that the value is tested for, compared with or passed as. They repeat by their weight.
    types: list[Shape] = field(default_factory=list)
    attributes: dict[str, list[ast.Attribute]] = field(default_factory=dict)
    # The uses of what each key gives, and the keys that may be absent.
    keys: dict[str, list[ast.AST]] = field(default_factory=dict)
    optional_keys: set[str] = field(default_factory=set)
    elements: list[ast.AST] = field(default_factory=list)
    calls: list[ast.Call] = field(default_factory=list)
    # Any of "iterated", "indexed", "looked up", "tested", "checked" and "nullable".
    ways: set[str] = field(default_factory=set)
    unpacked: list[ast.expr] = field(default_factory=list)


class Usage:
    """For one module. `classes` are the project's that a value might be an instance of."""

    def __init__(
        self, source: Source, annotations: Annotations, classes: dict[type, set[str]]
    ) -> None:
        self._source, self._annotations, self._classes = source, annotations, classes
        self._attributes: dict[str, list[ast.Attribute]] = {}
        self._calls: dict[str, list[ast.Call]] = {}
        self._names: dict[ast.AST, dict[str, list[ast.AST]]] = {}
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._attributes.setdefault(node.attr, []).append(node)
            elif isinstance(node, ast.Call):
                self._calls.setdefault(last_name(node.func), []).append(node)

    def uses(self, name: str, scope: ast.AST) -> list[ast.AST]:
        if scope not in self._names:
            found = self._names[scope] = {}
            for node in ast.walk(scope):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                    found.setdefault(node.id, []).append(node)
        return self._names[scope].get(name, [])

    def accesses(self, attribute: str) -> list[ast.Attribute]:
        return self._attributes.get(attribute, [])

    def passed(self, function: Definition, name: str) -> list[Shape]:
        """The types of the constants that the module itself passes for a parameter."""
        own = [it.arg for it in parameters(function) if it.arg not in ("self", "cls")]
        found = []
        for call in self._calls.get(function.name, []):
            given = dict(zip(own, _explicit(call))) | {it.arg: it.value for it in call.keywords}
            found += self._of_constant(given.get(name))
        return found[:3]

    def gather(self, nodes: abc.Iterable[ast.AST]) -> Evidence:
        evidence, seen = Evidence(), set[ast.AST]()
        pending: list[Use] = [(it, 0) for it in nodes]
        for node, distance in pending:
            if node not in seen and distance <= MAX_DEPTH and len(seen) < MAX_USES:
                seen.add(node)
                pending += [(it, distance + 1) for it in self._note(node, evidence)]
        return evidence

    def _scope(self, node: ast.AST) -> ast.AST:
        while node in self._source.parents and not isinstance(node, Definition):
            node = self._source.parents[node]
        return node

    def _later_uses(self, target: ast.AST) -> list[ast.AST]:
        if isinstance(target, ast.Attribute):
            return list(self.accesses(target.attr))
        return (
            self.uses(target.id, self._scope(target)) if isinstance(target, ast.Name) else [target]
        )

    def _of_constant(self, node: ast.AST | None) -> list[Shape]:
        if isinstance(node, ast.JoinedStr):
            return [STR]
        if isinstance(node, ast.Call) and last_name(node.func) == "len":
            return [INT]
        is_global = isinstance(node, ast.Name | ast.Attribute) and last_name(node).isupper()
        try:
            if node is None or not is_global:
                return [shapes.of_value(ast.literal_eval(node))] if node else []
        except (ValueError, TypeError):
            return []
        value = self._annotations.evaluate(ast.unparse(node), self._source.module)
        return [shapes.of_value(value)] if type(value).__module__ != "typing" else []

    def _note(self, node: ast.AST, found: Evidence) -> list[ast.AST]:
        """Adds what one use shows, and gives the further uses of the same value."""
        match parent := self._source.parents.get(node):
            case _ if isinstance(node, ast.Tuple | ast.List) and isinstance(node.ctx, ast.Store):
                found.unpacked = node.elts
            case ast.Attribute(attr="get" | "pop") if self._constant_key(parent, found):
                pass
            case ast.Attribute(attr=name):
                found.attributes.setdefault(name, []).append(parent)
            case ast.Subscript(value=value, slice=index) if value is node:
                self._note_subscript(parent, index, found)
            case ast.Subscript(value=value):
                found.types += self._elements_of(value) or [INT, KEY]
            case ast.Slice():
                found.types.append(INT)
            case ast.For(iter=items) | ast.comprehension(iter=items) if items is node:
                found.ways.add("iterated")
                found.elements += self._later_uses(parent.target)
            case ast.Starred() | ast.YieldFrom():
                found.ways.add("iterated")
            case ast.Call(func=function) if function is node:
                found.calls.append(parent)
            case ast.Call() | ast.keyword():
                return self._note_argument(node, parent, found)
            case ast.Compare():
                self._note_comparison(node, parent, found)
            case ast.BinOp(left=left, op=operator, right=right):
                other = self._of_constant(right if left is node else left)
                if not (isinstance(operator, ast.Mod) and other == [STR]):
                    is_repeated = isinstance(operator, ast.Mult) and other not in ([INT], [FLOAT])
                    found.types += [INT] if is_repeated else other + [_NUMBER] * (other != [STR])
            case ast.AugAssign() | ast.UnaryOp(op=ast.USub()):
                found.types.append(_NUMBER)
            case ast.Assign(targets=targets):
                return [use for it in targets for use in self._later_uses(it)]
            case ast.AnnAssign(target=target) | ast.NamedExpr(target=target):
                return self._later_uses(target)
            case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test) if test is node:
                found.ways.add("tested")
            case ast.UnaryOp(op=ast.Not()):
                found.ways.add("tested")
            case ast.BoolOp() | ast.IfExp() | ast.Await():
                return [parent]
        return []

    def _constant_key(self, access: ast.AST, found: Evidence) -> bool:
        match call := self._source.parents[access]:
            case ast.Call(args=[ast.Constant(value=str(key)), *_]):
                found.keys.setdefault(key, []).append(call)
                found.optional_keys.add(key)
                return True
        return False

    def _note_subscript(self, access: ast.AST, index: ast.expr, found: Evidence) -> None:
        if isinstance(index, ast.Constant) and isinstance(index.value, str):
            found.keys.setdefault(index.value, []).append(access)
        elif isinstance(index, ast.Slice):
            found.ways.add("indexed")
        else:
            found.ways |= {"indexed"} if self._of_constant(index) else {"indexed", "looked up"}
            found.elements.append(access)

    def _elements_of(self, container: ast.AST) -> list[Shape]:
        known = (member for it in self._of_constant(container) for member in it.members)
        return [it.parts[0] if it.parts else it for it in known]

    def _note_comparison(self, node: ast.AST, comparison: ast.Compare, found: Evidence) -> None:
        operator, left, right = comparison.ops[0], comparison.left, comparison.comparators[0]
        if isinstance(operator, ast.In | ast.NotIn) and left is node:
            found.types += self._elements_of(right) * 2 or [KEY]
        elif isinstance(operator, ast.In | ast.NotIn):
            found.ways |= {"looked up", "indexed"}
            if isinstance(left, ast.Constant) and isinstance(left.value, str):
                found.keys.setdefault(left.value, [])
                found.optional_keys.add(left.value)
                found.types.append(STR)
        else:
            other = self._of_constant(right if left is node else left)
            found.ways |= {"nullable"} if other == [NONE] else set()
            is_order = isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
            found.types += [it for it in other if it != NONE] * 2 or [_NUMBER] * is_order

    def _note_argument(self, node: ast.AST, parent: ast.AST, found: Evidence) -> list[ast.AST]:
        call = self._source.parents[parent] if isinstance(parent, ast.keyword) else parent
        if not isinstance(call, ast.Call):
            return []
        name, is_first = last_name(call.func), call.args[:1] == [node]
        if name == "isinstance" and is_first and len(call.args) == 2:
            kinds = self._annotations.evaluate(ast.unparse(call.args[1]), self._source.module)
            for it in kinds if isinstance(kinds, tuple) else [kinds]:
                shape = self._annotations.shape(it, self._source.module, None)
                found.types += [shape] * 3 * (shape != ANY)
            found.ways.add("checked")
        elif name == "type" and is_first:
            found.ways.add("checked")
        elif name in ("hasattr", "getattr") and is_first and len(call.args) > 1:
            if isinstance(key := getattr(call.args[1], "value", None), str):
                found.attributes.setdefault(key, [])
            found.ways.add("checked")
        elif callees := facts.resolve(name, self._source):
            receiver = last_name(getattr(call.func, "value", None))
            callees = [it for it in callees if it.owner.endswith(f"${receiver}")] or callees
            definitions = (it.definitions[-1] for it in callees[:3] if it.definitions)
            return [
                use for it in definitions for use in self._inside(it, call, parent, node, found)
            ]
        elif (
            name in ("map", "filter", "starmap") and is_first or getattr(parent, "arg", "") == "key"
        ):
            found.types.append(Shape("callable", (ANY, ANY)))
        elif name in _ITERATING or name == "len":
            found.ways.add("iterated")
            return [call] * (name != "len")
        elif name in _CONSUMING and (len(call.args) == 1 or name in ("zip", "map", "chain")):
            found.ways.add("iterated")
            found.types += [shapes.container("list", STR)] * (name == "join")
        elif name in _TAKES:
            found.types.append(_TAKES[name])
        return []

    def _inside(
        self, callee: Definition, call: ast.Call, parent: ast.AST, node: ast.AST, found: Evidence
    ) -> list[ast.AST]:
        own = [it for it in parameters(callee) if it.arg not in ("self", "cls")]
        by_name = (it for it in own if it.arg == getattr(parent, "arg", None))
        by_position = (it for it, given in zip(own, _explicit(call)) if given is node)
        parameter = next(by_name, None) or next(by_position, None)
        if parameter and parameter.annotation:
            hint = ast.unparse(parameter.annotation)
            found.types.append(self._annotations.shape(hint, self._source.module, None))
        return self.uses(parameter.arg, callee) if parameter else []

    def infer(self, nodes: abc.Iterable[ast.AST], depth: int = 2) -> Shape:
        found = self.candidates(self.gather(nodes), depth) if depth >= 0 else []
        return shapes.union(found) if set(found) - {NONE} else ANY

    def candidates(self, found: Evidence, depth: int) -> list[Shape]:
        """The types that fit the evidence, each as often as it deserves to be tried."""
        known = list(dict.fromkeys(found.types)) + found.types[:8]
        known += self._having(found.attributes, depth) * 4
        if found.keys:
            keys = ((key, self.infer(uses, depth - 1)) for key, uses in found.keys.items())
            fields = (Field(key, it, key in found.optional_keys) for key, it in keys)
            known += [Shape("record", fields=tuple(fields)[:12])] * 6
        if found.unpacked:
            parts = (self.infer(self._later_uses(it), depth - 1) for it in found.unpacked)
            known += [Shape("fixed", tuple(parts))] * 6
        if found.calls:
            count = min(len(found.calls[0].args), 4)
            result = self.infer(found.calls, depth - 1)
            known += [Shape("callable", (result, *[ANY] * count), source="()" * (not count))] * 6
        if found.ways & {"iterated", "indexed", "looked up"}:
            element = self.infer(found.elements, depth - 1)
            known += [shapes.container("list", element)] * (1 if found.attributes else 2)
            known += [STR] * (element == ANY or STR in element.members)
            known += [shapes.mapping(KEY, element)] * 3 * ("looked up" in found.ways)
        if not known and "tested" in found.ways:
            known = [BOOL]
        return known + [NONE] * ("nullable" in found.ways)

    def _having(self, attributes: dict[str, list[ast.Attribute]], depth: int) -> list[Shape]:
        """The known classes that have most of some attributes, or else a stand-in with them all."""
        wanted = {it for it in attributes if it != "__class__"}
        if not wanted:
            return []
        scores: dict[type, int] = {
            it: sum(hasattr(it, name) for name in wanted) for it in _STANDARD
        }
        scores |= {it: len(wanted & own) for it, own in self._classes.items()}
        best = max(scores.values())
        found = [shapes.of_class(it) for it, score in scores.items() if score == best > 0][:4]
        if STR in found:
            found = [STR] * 3 + [it for it in found if it != BYTES]
        if best < len(wanted) and not any(it.startswith("__") for it in wanted):
            fields = (self.member(it, attributes[it], depth - 1) for it in sorted(wanted)[:10])
            found += [Shape("mock", fields=tuple(fields))] * (1 + 2 * (best == 0))
        return found

    def member(self, name: str, accesses: list[ast.Attribute], depth: int) -> Field:
        """An attribute or a method of a collaborator, as the module uses it."""
        parents = self._source.parents
        calls = [parents[it] for it in accesses if getattr(parents[it], "func", None) is it]
        if not calls:
            return Field(name, self.infer(accesses, depth))
        is_awaited = any(isinstance(parents[it], ast.Await) for it in calls)
        results = [parents[it] if isinstance(parents[it], ast.Await) else it for it in calls]
        is_command = all(isinstance(parents[it], ast.Expr) for it in results)
        shape = shapes.VOID if is_command else self.infer(results, depth)
        return Field(name, shape, True, "command" if is_command else "query", is_awaited)


def _explicit(call: ast.Call) -> list[ast.expr]:
    """Its arguments, without the receiver of a call such as `Base.__init__(self, size)`."""
    receiver = last_name(getattr(call.func, "value", None)).lstrip("_")
    passes_self = (
        receiver[:1].isupper() and call.args and last_name(call.args[0]) in ("self", "cls")
    )
    return call.args[bool(passes_self) :]
