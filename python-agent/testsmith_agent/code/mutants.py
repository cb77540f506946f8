"""Small faults in a module's functions. Each is compiled when it is first tried."""

import __future__

import ast
import copy
import gc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from testsmith_agent.code.probes import Layout, position
from testsmith_agent.code.source import Definition, Function, Source, body, head, last_name
from testsmith_agent.code.steps import count_steps

MAX_MUTANTS = 8000
MAX_SHOWN = 40
_BOUNDARIES: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_WIDENED: dict[type, tuple[type, ...]] = {ast.Eq: (ast.LtE, ast.GtE), ast.NotEq: (ast.Lt, ast.Gt)}
_ARITHMETIC: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.FloorDiv,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.Mult,
    ast.Pow: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitAnd,
}
# What these calls do is no behaviour that a test should pin.
_LOGGING = {"debug", "info", "warning", "warn", "error", "exception", "critical", "log", "print"}

Change = tuple[str, Callable[[], ast.AST]]


@dataclass(eq=False)
class Mutant:
    method: int
    function: Function
    definition: Definition
    node: ast.stmt | ast.expr
    operator: str
    replacement: Callable[[], ast.AST]
    description: str
    # It is reached when this probe is hit.
    probe: int
    # For a moved boundary: it matters only if this comparison sees equal sides.
    edge: int | None
    # The functions that it changes, each with its original code and the mutant's.
    swaps: list[tuple[FunctionType, CodeType, CodeType]] | None = None


def _with(node: Any, **fields: object) -> Callable[[], ast.AST]:
    def changed() -> ast.AST:
        twin: ast.AST = copy.copy(node)
        vars(twin).update(fields)
        return twin

    return changed


def _changes(node: ast.AST, parent: ast.AST) -> Iterator[Change]:
    is_test = getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ())
    if isinstance(node, ast.expr) and (is_test or isinstance(node, ast.Compare)):
        yield "negated_condition", lambda: ast.UnaryOp(ast.Not(), node)
    match node:
        case ast.Compare(ops=operators, comparators=others):
            for at, operator in enumerate(map(type, operators)):
                if operator in _BOUNDARIES:
                    moved = [*operators[:at], _BOUNDARIES[operator](), *operators[at + 1 :]]
                    yield "boundary", _with(node, ops=moved)
            if len(others) == 1 and type(getattr(others[0], "value", None)) is int:
                for wider in _WIDENED.get(type(operators[0]), ()):
                    yield "relation", _with(node, ops=[wider()])
        case ast.BinOp(op=operation) | ast.AugAssign(op=operation) if (
            type(operation) in _ARITHMETIC
        ):
            yield "arithmetic", _with(node, op=_ARITHMETIC[type(operation)]())
        case ast.BoolOp(op=logic):
            yield "logical", _with(node, op=ast.Or() if isinstance(logic, ast.And) else ast.And())
        case ast.UnaryOp(op=ast.USub() | ast.Invert() | ast.Not()) if not is_test:
            yield "negation", lambda: node.operand
        case ast.Constant(value=bool(flag)):
            yield "constant", _with(node, value=not flag)
        case ast.Constant(value=int() | float() as number):
            yield "constant", _with(node, value=number + 1)
            yield "constant", _with(node, value=number - 1)
        case ast.Constant(value=str(text)) if not isinstance(parent, ast.FormattedValue):
            yield "string", _with(node, value="" if text else "x")
        case ast.Return(value=ast.expr() as value) if getattr(value, "value", value) is not None:
            yield "return", _with(node, value=None)
        case ast.Break():
            yield "jump", ast.Continue
        case ast.Continue():
            yield "jump", ast.Break
        case ast.Expr(value=ast.Call() | ast.Await()) | ast.Delete():
            yield "call", ast.Pass
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]):
            yield "removed_assignment", ast.Pass


def _shown(node: ast.AST) -> str:
    text = " ".join(ast.unparse(node).split()).encode(errors="replace").decode()
    return text if len(text) <= MAX_SHOWN else text[: MAX_SHOWN - 3] + "..."


def _parts(node: ast.AST, parent: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """The nodes below one, each with its parent, without annotations and patterns."""
    if node is getattr(parent, "annotation", None) or isinstance(node, ast.pattern):
        return
    yield node, parent
    for child in ast.iter_child_nodes(node):
        yield from _parts(child, node)


def _is_noise(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    is_logging = isinstance(value, ast.Call) and last_name(value.func) in _LOGGING
    return is_logging or isinstance(value, ast.Constant) or isinstance(statement, ast.Assert)


class Mutants:
    """The mutants of one module. The first has the number 1."""

    def __init__(self, source: Source, layout: Layout, module_flag: int) -> None:
        """`source` has no probes, and `layout` is that of a copy which has."""
        self.source = source
        self.all = list(self._find(layout))[:MAX_MUTANTS]
        count_steps(source.tree, module_flag)
        self.live: dict[tuple[str, int], list[FunctionType]] = {}
        for it in gc.get_objects():
            if type(it) is FunctionType and it.__code__.co_filename == source.path:
                self.live.setdefault(_key(it.__code__), []).append(it)

    def _find(self, layout: Layout) -> Iterator[Mutant]:
        measured = {it["probes"][0] for it in layout.goals if it["kind"] == "line"}
        for method, function in enumerate(self.source.functions.values()):
            for own in function.definitions:
                inner = (node for it in body(own) for node in ast.walk(it))
                for statement in (it for it in inner if isinstance(it, ast.stmt)):
                    probe = layout.probe_of.get(position(statement), -1)
                    if probe not in measured or _is_noise(statement):
                        continue
                    for node, (operator, new) in self._in(statement):
                        is_boundary = operator == "boundary" and len(getattr(node, "ops", ())) == 1
                        edge = layout.edge_of.get(position(node)) if is_boundary else None
                        said = f"`{_shown(node)}` becomes `{_shown(new())}`"
                        yield Mutant(method, function, own, node, operator, new, said, probe, edge)

    @staticmethod
    def _in(statement: ast.stmt) -> Iterator[tuple[ast.stmt | ast.expr, Change]]:
        for node, parent in (it for part in head(statement) for it in _parts(part, statement)):
            if isinstance(node, ast.stmt | ast.expr):
                yield from ((node, change) for change in _changes(node, parent))

    def describe(self) -> list[dict[str, Any]]:
        return [
            {"id": number, "method": it.method, "line": it.node.lineno}
            | {"operator": it.operator, "description": it.description}
            for number, it in enumerate(self.all, 1)
        ]

    def switch(self, number: int, is_on: bool) -> None:
        mutant = self.all[number - 1]
        if mutant.swaps is None:
            mutant.swaps = [
                (function, function.__code__, code)
                for code in _nested(self._compile(mutant))
                for function in self.live.get(_key(code), ())
                if function.__code__.co_freevars == code.co_freevars
            ]
        for function, original, changed in mutant.swaps:
            function.__code__ = changed if is_on else original

    def _compile(self, mutant: Mutant) -> CodeType:
        """Compiles the function alone, inside its classes, since they affect its names."""
        outer: ast.stmt = mutant.definition
        for owner in reversed(mutant.function.classes):
            outer = _inside(owner, outer)
        new = ast.fix_missing_locations(ast.copy_location(mutant.replacement(), mutant.node))
        undo = _replace(mutant.definition, mutant.node, new)
        try:
            module, flags = ast.Module([outer], []), __future__.annotations.compiler_flag
            code: CodeType = compile(module, self.source.path, "exec", flags, dont_inherit=True)
            return code
        finally:
            undo()


def _inside(owner: ast.ClassDef, member: ast.stmt) -> ast.ClassDef:
    alone = copy.copy(owner)
    alone.body = [member]
    return alone


def _replace(tree: ast.AST, old: ast.AST, new: ast.AST) -> Callable[[], None]:
    """Gives a function that undoes it."""
    for parent in ast.walk(tree):
        for name, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, name, new)
            elif type(value) is list and old in value:
                setattr(parent, name, [new if it is old else it for it in value])
            else:
                continue
            return lambda: setattr(parent, name, value)
    raise LookupError("a mutant's node is not in its function")


def _key(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)
