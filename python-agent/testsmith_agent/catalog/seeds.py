"""Reads tests and docstring examples as statements of the catalog. None of their code is run."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.shapes import ANY, Shape
from testsmith_agent.catalog.signatures import examples_in
from testsmith_agent.catalog.subject import Catalog
from testsmith_agent.catalog.table import Operation
from testsmith_agent.code import facts
from testsmith_agent.code.source import Definition

MAX_TESTS = 300
MAX_STATEMENTS = 120
MAX_ROWS = 12
_HOLE = re.compile(r"\$s?(\d)")
_PLACEHOLDER = re.compile("«[^:»]*:([^»]*)»")


class _Unreadable(Exception):
    pass


@dataclass
class _Value:
    position: int
    shape: Shape


def read(catalog: Catalog, text: str | None) -> list[dict[str, Any]]:
    """Each test with its name, its statements, its constants and the first part that was left out."""
    patterns = [(it, pattern) for it in catalog.table.operations if (pattern := _pattern(it))]
    found = []
    for name, body, row in _examples(catalog) if text is None else _tests(text):
        reader, constants = _Reader(catalog, patterns, row), facts.Constants()
        reader.block(body)
        constants.add_code([node for it in [*body, *row.values()] for node in ast.walk(it)], {})
        own = {"name": name, "statements": reader.statements, "left_out": reader.left_out}
        found.append(own | facts.as_json(constants))
        if len(found) == MAX_TESTS:
            break
    return found


_Case = tuple[str, list[ast.stmt], dict[str, ast.expr]]


def _examples(catalog: Catalog) -> Iterator[_Case]:
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    for node in (it for it in ast.walk(catalog.source.tree) if isinstance(it, documented)):
        assigned: list[ast.stmt] = []
        for example in examples_in(ast.get_docstring(node)):
            try:
                body = ast.parse(example).body
            except (SyntaxError, ValueError):
                continue
            yield getattr(node, "name", "module"), assigned + body, {}
            # An example that calls a function only shows it, and the next does not need it.
            is_call = [
                isinstance(getattr(getattr(it, "value", None), "func", None), ast.Name)
                for it in body
            ]
            assigned += [
                it for it, shows in zip(body, is_call) if not (shows and isinstance(it, ast.Expr))
            ]


def _tests(text: str) -> Iterator[_Case]:
    """A reply may be cut short, so lines are dropped from its end until it parses."""
    lines, tree = text.splitlines(), None
    for _ in range(40):
        try:
            tree = ast.parse("\n".join(lines))
            break
        except (SyntaxError, ValueError, RecursionError) as error:
            del lines[min(getattr(error, "lineno", None) or 1, len(lines)) - 1 :]
    if tree is None:
        return
    functions = [it for it in ast.walk(tree) if isinstance(it, Definition)]
    shared = [it for it in tree.body if not isinstance(it, Definition | ast.ClassDef)]
    fixtures = {it.name: it for it in functions}
    tests = [it for it in functions if it.name.startswith("test")]
    if not tests:
        yield "statements", shared, {}
    for test in tests:
        used = [
            fixtures[it] for it in ("setUp", *(it.arg for it in test.args.args)) if it in fixtures
        ]
        set_up = [_as_assignment(statement, it.name) for it in used for statement in it.body]
        for row in _rows(test):
            yield test.name, shared + set_up + test.body, row


def _as_assignment(statement: ast.stmt, fixture: str) -> ast.stmt:
    match statement:
        case ast.Return(value=ast.expr() as value) | ast.Expr(ast.Yield(value=ast.expr() as value)):
            return ast.copy_location(ast.Assign([ast.Name(fixture, ast.Store())], value), statement)
    return statement


def _rows(test: Definition) -> list[dict[str, ast.expr]]:
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(
                ast.Attribute(attr="parametrize"), [heading, ast.List(rows) | ast.Tuple(rows)]
            ):
                names = re.findall(r"\w+", ast.unparse(heading))
                cells = (getattr(it, "elts", []) if len(names) > 1 else [it] for it in rows)
                return [dict(zip(names, it)) for it in cells][:MAX_ROWS]
    return [{}]


def _pattern(operation: Operation) -> ast.AST | None:
    """The syntax of an operation that is no plain call, with a name such as `_0` for each input."""
    if (
        operation.callee
        or operation.form not in ("expression", "statement")
        or "$r" in operation.template
    ):
        return None
    statement = ast.parse(_PLACEHOLDER.sub(r"\1", _HOLE.sub(r"_\1", operation.template))).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def _match(pattern: Any, node: Any, holes: dict[int, ast.expr]) -> bool:
    if isinstance(pattern, ast.Name) and re.fullmatch(r"_\d", pattern.id):
        holes[int(pattern.id[1])] = node
        return isinstance(node, ast.expr)
    if isinstance(pattern, ast.Name) and isinstance(node, ast.Attribute):
        return pattern.id == node.attr
    if isinstance(pattern, list):
        pairs = zip(pattern, node)
        return len(pattern) == len(node) and all(_match(*it, holes) for it in pairs)
    if not isinstance(pattern, ast.AST):
        return bool(pattern == node)
    parts = (it for it in pattern._fields if it not in ("ctx", "kind", "type_comment"))
    is_alike = type(pattern) is type(node)
    return is_alike and all(_match(getattr(pattern, it), getattr(node, it), holes) for it in parts)


class _Reader:
    def __init__(
        self, catalog: Catalog, patterns: list[tuple[Operation, ast.AST]], row: dict[str, ast.expr]
    ) -> None:
        self._catalog, self._table, self._patterns, self._row = (
            catalog,
            catalog.table,
            patterns,
            row,
        )
        self._numbers = {id(it): number for number, it in enumerate(self._table.operations)}
        self._variables: dict[str, _Value] = {}
        self.statements: list[dict[str, Any]] = []
        self.left_out: str | None = None

    def block(self, statements: list[ast.stmt]) -> None:
        for it in statements:
            if isinstance(it, ast.With | ast.AsyncWith | ast.Try):
                self.block(it.body)
            elif not isinstance(it, ast.Import | ast.ImportFrom | ast.Pass):
                self._attempt(it)

    def _attempt(self, node: ast.AST) -> None:
        """Reads what it can of a statement: all of it, or else the calls inside it."""
        length = len(self.statements)
        try:
            match node:
                case ast.Assign([ast.Name() | ast.Attribute() as target, *_]) if self._is_variable(
                    target
                ):
                    self._variables[ast.unparse(target)] = self._value(node.value, ANY)
                    return
            if isinstance(node, ast.Constant | ast.Name):
                return
            self._value(node, ANY)
        except (_Unreadable, RecursionError):
            del self.statements[length:]
            is_check = isinstance(
                node, ast.Assert | ast.Compare | ast.Expr | ast.UnaryOp | ast.BoolOp
            )
            if not is_check and not re.search("assert|approx|isinstance", ast.unparse(node)[:30]):
                self.left_out = self.left_out or ast.unparse(node).split("\n")[0][:100]
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.expr) and child is not getattr(node, "func", None):
                    self._attempt(child)

    @staticmethod
    def _is_variable(target: ast.expr) -> bool:
        return isinstance(target, ast.Name) or ast.unparse(target).startswith("self.")

    def _push(self, statement: dict[str, Any], shape: Shape) -> _Value:
        if len(self.statements) == MAX_STATEMENTS:
            raise _Unreadable
        self.statements.append(statement)
        return _Value(len(self.statements) - 1, shape)

    def _call(self, operation: Operation, inputs: list[_Value | None]) -> _Value:
        given = [it and it.position for it in inputs]
        return self._push(
            {"operation": self._numbers[id(operation)], "inputs": given}, operation.result
        )

    def _literal(self, value: Any, wanted: Shape) -> _Value:
        shape = shapes.LITERALS.get(type(value))
        if value is None:
            return self._push({"type": self._table.intern(ANY)}, ANY)
        if (
            shape is None
            or (shape == shapes.INT and abs(value) >= 1 << 63)
            or value in (1e999, -1e999)
        ):
            raise _Unreadable
        if shape == shapes.INT and wanted == shapes.FLOAT:
            shape, value = wanted, float(value)
        text = value.decode("latin-1") if isinstance(value, bytes) else value
        own = {"text": facts.units(text[:4000])} if isinstance(text, str) else {"integer": text + 0}
        own = {"float": value} if shape == shapes.FLOAT else own
        return self._push({"type": self._table.intern(shape), **own}, shape)

    def _value(self, node: ast.AST, wanted: Shape) -> _Value:
        match node:
            case ast.Name(id=name) if name in self._row:
                return self._value(self._row[name], wanted)
            case ast.Name() | ast.Attribute() if ast.unparse(node) in self._variables:
                return self._variables[ast.unparse(node)]
            case ast.Constant(value=value):
                return self._literal(value, wanted)
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int() | float() as number)):
                return self._literal(-number, wanted)
            case ast.Await(value=inner):
                return self._value(inner, wanted)
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                return self._display(type(node).__name__.lower(), elements, wanted)
            case ast.Dict(keys=keys, values=values) if None not in keys:
                pairs = zip(filter(None, keys), values)
                return self._display("dict", [ast.Tuple(list(it)) for it in pairs], wanted)
        length, known = len(self.statements), self._known(node)
        attempts = [
            (it, None)
            for it in self._table.operations
            if it.callee or it.value is known is not None
        ]
        for operation, pattern in [*attempts, *self._patterns]:
            try:
                return self._apply(operation, pattern, node)
            except _Unreadable:
                del self.statements[length:]
        if type(known) in shapes.LITERALS:
            return self._literal(known, wanted)
        if (
            isinstance(node, ast.Call)
            and ast.unparse(node.func) in ("list", "asyncio.run")
            and node.args
        ):
            return self._value(node.args[0], wanted)
        raise _Unreadable

    def _known(self, node: ast.AST) -> Any:
        """What a dotted name means in the subject's module."""
        if isinstance(node, ast.Name):
            module = self._catalog.module
            is_module = node.id == module.__name__.rpartition(".")[2]
            return vars(module).get(node.id, module if is_module else sys.modules.get(node.id))
        owner = self._known(node.value) if isinstance(node, ast.Attribute) else None
        if isinstance(node, ast.Attribute) and (inspect.ismodule(owner) or isinstance(owner, type)):
            return getattr(owner, node.attr, None) or vars(self._catalog.module).get(node.attr)
        return None

    def _apply(self, operation: Operation, pattern: ast.AST | None, node: ast.AST) -> _Value:
        given: dict[int, ast.expr] = {}
        if pattern is None and operation.callee:
            given = self._arguments(operation, node)
        elif pattern is not None and not _match(pattern, node, given):
            raise _Unreadable
        inputs: list[_Value | None] = []
        for at, parameter in enumerate(operation.parameters):
            if at not in given and not parameter.is_optional:
                raise _Unreadable
            inputs.append(self._value(given[at], parameter.shape) if at in given else None)
            if at == 0 and operation.has_receiver and (receiver := inputs[0]):
                is_open = receiver.shape == shapes.UNKNOWN and operation.role == "target"
                if not is_open and not shapes.accepts(parameter.shape, receiver.shape):
                    raise _Unreadable
        return self._call(operation, inputs)

    def _arguments(self, operation: Operation, node: ast.AST) -> dict[int, ast.expr]:
        if not isinstance(node, ast.Call) or operation.form == "mock":
            raise _Unreadable
        given: dict[int, ast.expr] = {}
        if not operation.has_receiver:
            if self._known(node.func) != operation.value or operation.value is None:
                raise _Unreadable
        elif isinstance(node.func, ast.Attribute) and operation.callee == f"$0.{node.func.attr}":
            given[0] = node.func.value
        elif operation.callee == "$0" and ast.unparse(node.func) in self._variables:
            given[0] = node.func
        else:
            raise _Unreadable
        slots = {it.name: at for at, it in enumerate(operation.parameters) if it.passing != "hole"}
        positional = list(node.args)
        for at in slots.values():
            if positional and operation.parameters[at].passing == "star":
                given[at], positional = ast.List(positional), []
            elif positional:
                given[at] = positional.pop(0)
        if positional or any(it.arg not in slots for it in node.keywords):
            raise _Unreadable
        return given | {slots[it.arg]: it.value for it in node.keywords if it.arg}

    def _display(self, kind: str, elements: list[ast.expr], wanted: Shape) -> _Value:
        """Python checks no types, so any maker of the same syntax will do."""

        def fits(it: Operation) -> bool:
            is_fixed = it.name in ("fixed", "entry") and len(it.parameters) == len(elements)
            return (it.name == kind and it.form == "elements") or (kind == "tuple" and is_fixed)

        makers = [it for it in self._table.operations if fits(it)]
        if not makers and kind in ("tuple", "set"):
            return self._display("list", elements, wanted)
        maker = max(makers, key=lambda it: shapes.accepts(wanted, it.result), default=None)
        if maker is None:
            raise _Unreadable
        types = [it.shape for it in maker.parameters] * len(elements)
        return self._call(maker, [self._value(*it) for it in zip(elements, types)])
