"""Puts probes into a module's tree, and lists its lines and branches as coverage.py counts them.

Each simple condition has two edges, and an edge is a probe too. A branch of `if a and b` is covered
by any edge that leads to it. The conditions of other expressions guide the search, and are no goals.
"""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

from testsmith_agent.code import terms
from testsmith_agent.code.source import Definition, Source, body, is_docstring, last_name
from testsmith_agent.code.steps import as_statement, at, hook
from testsmith_agent.run import distances, tracing

Position = tuple[int, int]

_EXCLUDED = re.compile(r"#\s*(pragma|PRAGMA)[:\s]?\s*(no|NO)\s*(cover|COVER)")
_FOR_CHECKERS = ("TYPE_CHECKING", "typing.TYPE_CHECKING")
_RELATIONS: dict[type, int] = {
    ast.Eq: distances.EQUAL,
    ast.NotEq: distances.UNEQUAL,
    ast.Lt: distances.BELOW,
    ast.GtE: distances.AT_LEAST,
    ast.Gt: distances.ABOVE,
    ast.LtE: distances.AT_MOST,
    ast.In: distances.MEMBER,
    ast.NotIn: distances.MEMBER,
}
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


@dataclass
class Layout:
    """What the numbers of a module's probes mean. Its methods are the source's functions."""

    end: int = 0
    goals: list[dict[str, Any]] = field(default_factory=list)
    edges: list[dict[str, Any]] = field(default_factory=list)
    decisions: list[dict[str, Any]] = field(default_factory=list)
    returns: list[dict[str, Any]] = field(default_factory=list)
    probe_of: dict[Position, int] = field(default_factory=dict)
    # The edge of each ordering, by the position of its comparison.
    edge_of: dict[Position, int] = field(default_factory=dict)


def position(node: ast.stmt | ast.expr) -> Position:
    return node.lineno, node.col_offset


def add_probes(source: Source, first: int) -> Layout:
    """Changes the source's tree. `first` is even, and is the number of the first probe."""
    return _Instrumenter(source, first).run()


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, source: Source, first: int) -> None:
        self.source, self.first, self.layout = source, first, Layout()
        self.lines = source.text.split("\n")
        functions = enumerate(source.functions.values())
        self.numbers = {it: number for number, own in functions for it in own.definitions}
        self.method, self.parents, self.is_excluded = 0, list[int](), False
        self.scope = terms.Scope(None)
        # Statements are numbered after the edges, and so only at the end.
        self.statements: list[tuple[ast.Constant, ast.stmt, dict[str, Any], dict[str, Any]]] = []

    def run(self) -> Layout:
        tree, layout = self.source.tree, self.layout
        tree.body = self.block(tree.body, [])
        layout.end = self.first + len(layout.edges)
        for number, statement, goal, returned in self.statements:
            number.value = returned["probe"] = layout.probe_of[position(statement)] = layout.end
            goal["probes"] = [layout.end]
            layout.end += 1
        layout.end += layout.end % 2
        return layout

    def goal(self, kind: str, line: int, edges: list[int]) -> dict[str, Any]:
        goal = {"kind": kind, "method": self.method, "line": line, "probes": edges, "edges": edges}
        if not self.is_excluded:
            self.layout.goals.append(goal)
        return goal

    def probe(self, node: ast.stmt, line: int) -> ast.stmt:
        number, returned = ast.Constant(0), dict[str, Any](method=self.method)
        self.statements.append((number, node, self.goal("line", line, []), returned))
        if isinstance(node, ast.Return) and node.value:
            returned["value"] = self.scope.term(node.value)
            self.layout.returns.append(returned)
        probes = at(ast.Name("_testsmith_probes", ast.Load()), node)
        target = at(ast.Subscript(probes, at(number, node), ast.Store()), node)
        return ast.copy_location(ast.Assign([target], at(ast.Constant(tracing.HIT), node)), node)

    def block(self, statements: list[ast.stmt], parents: list[int]) -> list[ast.stmt]:
        outer, was_excluded = self.parents, self.is_excluded
        self.parents = parents or outer
        probed = []
        for node in statements:
            self.is_excluded = was_excluded or self.excludes(node)
            is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
            if not (is_docstring(node) or is_future or isinstance(node, ast.Global | ast.Nonlocal)):
                probed.append(self.probe(node, node.lineno))
            probed.append(self.visit(node))
        self.parents, self.is_excluded = outer, was_excluded
        return probed

    def excludes(self, node: ast.AST) -> bool:
        if isinstance(node, ast.If) and ast.unparse(node.test) in _FOR_CHECKERS:
            return True
        if isinstance(node, Definition) and all(map(_is_ellipsis, node.body)):
            return True
        start = _line(node)
        inner = getattr(node, "body", None)
        end = max(start, inner[0].lineno - 1) if inner else getattr(node, "end_lineno", start)
        first = min([start, *(it.lineno for it in getattr(node, "decorator_list", ()))])
        return _is_ellipsis(node) or any(map(_EXCLUDED.search, self.lines[first - 1 : end]))

    def clause(self, statements: list[ast.stmt], parents: list[int]) -> list[ast.stmt]:
        """An `else` or a `finally`, which a comment on its own line may exclude."""
        was_excluded = self.is_excluded
        self.is_excluded |= self.excludes_clause(statements)
        probed = self.block(statements, parents)
        self.is_excluded = was_excluded
        return probed

    def excludes_clause(self, statements: list[ast.stmt]) -> bool:
        if not statements:
            return False
        above = self.lines[statements[0].lineno - 2]
        is_clause = above.lstrip().startswith(("else", "finally"))
        return self.excludes(statements[0]) or (is_clause and bool(_EXCLUDED.search(above)))

    def edge(self) -> int:
        self.layout.edges += [{"method": self.method, "parents": self.parents}] * 2
        return self.first + len(self.layout.edges) - 2

    def condition(self, node: ast.expr) -> tuple[ast.expr, list[int], list[int]]:
        """The condition with its hooks, and the edges by which it holds and by which it fails."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand, fails, holds = self.condition(node.operand)
            return node, holds, fails
        if isinstance(node, ast.Compare) and len(node.ops) == 2 and _is_plain(node.comparators[0]):
            middle = node.comparators[0]
            low = at(ast.Compare(node.left, node.ops[:1], [middle]), node)
            high = at(ast.Compare(middle, node.ops[1:], node.comparators[1:]), middle)
            node = at(ast.BoolOp(ast.And(), [low, high]), node)
        if not isinstance(node, ast.BoolOp):
            return self.simple_condition(node)
        outer, is_and = self.parents, isinstance(node.op, ast.And)
        ending, going_on = list[int](), list[int]()
        for number, operand in enumerate(node.values):
            node.values[number], holds, fails = self.condition(operand)
            going_on = self.parents = holds if is_and else fails
            ending += fails if is_and else holds
        self.parents = outer
        return (node, going_on, ending) if is_and else (node, ending, going_on)

    def simple_condition(self, node: ast.expr) -> tuple[ast.expr, list[int], list[int]]:
        edge = self.edge()
        self.layout.decisions += self.scope.decisions(node, edge)
        is_single = isinstance(node, ast.Compare) and len(node.ops) == 1
        if not (isinstance(node, ast.Compare) and is_single and type(node.ops[0]) in _RELATIONS):
            return hook("truth", node, edge, self.visit(node)), [edge], [edge + 1]
        relation = _RELATIONS[type(node.ops[0])]
        if relation == distances.MEMBER and isinstance(node.left, ast.Constant):
            relation = distances.PART
        self.layout.edge_of[position(node)] = edge
        sides = self.visit(node.left), self.visit(node.comparators[0])
        call = hook("compare", node, edge, relation, *sides)
        if isinstance(node.ops[0], ast.NotIn):
            return at(ast.UnaryOp(ast.Not(), call), node), [edge + 1], [edge]
        return call, [edge], [edge + 1]

    def branches(self, line: int, ways: list[tuple[list[int], list[ast.stmt]]]) -> None:
        """A line that has only one way out is no branch."""
        if any(self.excludes_clause(block) for _, block in ways):
            return
        for edges, block in ways:
            self.goal("branch", line, edges)
            for it in self.layout.decisions[-16:]:
                if it["edge"] in edges and block:
                    it["throws"] = isinstance(block[-1], ast.Raise)
                    it["returns"] = isinstance(block[0], ast.Return)

    def visit_If(self, node: ast.If | ast.While) -> ast.AST:
        holds, fails = list[int](), list[int]()
        is_for_checkers = ast.unparse(node.test) in _FOR_CHECKERS
        if not isinstance(node.test, ast.Constant) and last_name(node.test) != "__debug__":
            node.test, holds, fails = self.condition(node.test)
            stays_on_line = node.body[-1].lineno == node.lineno and not node.orelse
            if not stays_on_line or isinstance(node.body[-1], _EXITS):
                self.branches(node.lineno, [(holds, node.body), (fails, node.orelse)])
        leaves = isinstance(node, ast.If) and isinstance(node.body[-1], _EXITS)
        node.body = self.block(node.body, holds)
        if is_for_checkers:
            self.is_excluded = False
        node.orelse = self.clause(node.orelse, fails)
        if leaves and fails:
            self.parents = fails
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        return self.visit_If(node)

    def visit_For(self, node: ast.For | ast.AsyncFor) -> ast.AST:
        node.iter, edge = self.visit(node.iter), self.edge()
        if node.body[-1].lineno > node.lineno:
            self.branches(node.lineno, [([edge], node.body), ([edge + 1], node.orelse)])
        enters, ends = (as_statement(hook("truth", node, edge, it)) for it in (1, 0))
        node.body = [enters, *self.block(node.body, [edge])]
        node.orelse = [ends, *self.clause(node.orelse, [edge + 1])]
        return node

    def visit_AsyncFor(self, node: ast.AsyncFor) -> ast.AST:
        return self.visit_For(node)

    def visit_Match(self, node: ast.Match) -> ast.AST:
        """After each case comes one that notes its failure, and never applies."""
        node.subject, cases = self.visit(node.subject), []
        was_excluded = self.is_excluded
        for case in node.cases:
            self.is_excluded = was_excluded or self.excludes(case)
            place, edge = case.pattern, self.edge()
            can_fail = bool(case.guard) or not _always_matches(place)
            if case.guard:
                case.guard = self.condition(case.guard)[0]
            if can_fail:
                self.branches(place.lineno, [([edge], case.body), ([edge + 1], [])])
            matched = as_statement(hook("truth", place, edge, 1))
            case.body = [matched, *self.block(case.body, [edge])]
            cases.append(case)
            if can_fail:
                anything = ast.copy_location(ast.MatchAs(None, None), place)
                nothing = ast.copy_location(ast.Pass(), place)
                cases.append(ast.match_case(anything, hook("truth", place, edge, 0), [nothing]))
        node.cases, self.is_excluded = cases, was_excluded
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        node.body = self.block(node.body, [])
        was_excluded = self.is_excluded
        for handler in node.handlers:
            self.is_excluded = was_excluded or self.excludes(handler)
            entered = self.probe(handler.body[0], handler.lineno)
            handler.body = [entered, *self.block(handler.body, [])]
        self.is_excluded = was_excluded
        node.orelse, node.finalbody = self.clause(node.orelse, []), self.clause(node.finalbody, [])
        return node

    def visit_TryStar(self, node: Any) -> ast.AST:
        return self.visit_Try(node)

    def visit_With(self, node: ast.With | ast.AsyncWith) -> ast.AST:
        node.items = [self.visit(it) for it in node.items]
        node.body = self.block(node.body, [])
        return node

    def visit_AsyncWith(self, node: ast.AsyncWith) -> ast.AST:
        return self.visit_With(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = self.block(node.body, [])
        return node

    def visit_FunctionDef(self, node: Definition) -> ast.AST:
        outer = self.method, self.parents, self.scope
        self.method, self.parents = self.numbers.get(node, self.method), []
        self.scope = terms.Scope(node)
        if body(node):
            node.body = self.block(node.body, [])
        self.method, self.parents, self.scope = outer
        return node

    def visit_AsyncFunctionDef(self, node: Definition) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        node.test = self.condition(node.test)[0]
        node.body, node.orelse = self.visit(node.body), self.visit(node.orelse)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.iter = self.visit(node.iter)
        node.ifs = [self.condition(it)[0] for it in node.ifs]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in distances.SEEKING_METHODS:
            node.args.insert(0, node.func)
            node.func = at(ast.Name("_testsmith_seek", ast.Load()), node)
        return node


def _line(node: Any) -> int:
    return int((node.pattern if isinstance(node, ast.match_case) else node).lineno)


def _is_plain(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Constant)


def _is_ellipsis(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and value.value is ...


def _always_matches(pattern: ast.pattern) -> bool:
    if isinstance(pattern, ast.MatchOr):
        return _always_matches(pattern.patterns[-1])
    if isinstance(pattern, ast.MatchAs):
        return pattern.pattern is None or _always_matches(pattern.pattern)
    return False
