"""A module's syntax tree, and the functions in it."""

import ast
import functools
import importlib.util
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

Definition = ast.FunctionDef | ast.AsyncFunctionDef
MODULE_BODY = "<module>"
MAX_BYTES = 4 << 20


@dataclass(eq=False)
class Function:
    """A function or a method, with those nested in it. A property's accessors count as one."""

    # The module's name, then each class around it after a `$`.
    owner: str
    name: str
    definitions: list[Definition] = field(default_factory=list)
    # The classes around it, the outermost first.
    classes: tuple[ast.ClassDef, ...] = ()
    # For the module's body: the statements that run on import, without those inside them.
    statements: list[ast.stmt] = field(default_factory=list)

    @functools.cached_property
    def nodes(self) -> list[ast.AST]:
        """All the code that it runs."""
        if self.name == MODULE_BODY:
            return [node for it in self.statements for part in head(it) for node in ast.walk(part)]
        bodies = (statement for it in self.definitions for statement in body(it))
        return [node for statement in bodies for node in ast.walk(statement)]

    @functools.cached_property
    def digest(self) -> int:
        """Comments, docstrings and layout do not affect it."""
        parts = [part for it in self.statements for part in head(it)]
        for it in self.definitions:
            parts += [it.args, *it.decorator_list, *body(it)]
        return digest(parts)


class Source:
    def __init__(self, module: str, path: str) -> None:
        self.module, self.path = module, path
        self.text = read(path)
        self.tree = ast.parse(self.text, path)
        self.functions: dict[tuple[str, str], Function] = {}
        self.classes: dict[str, ast.ClassDef] = {}
        self.top = self.functions[module, MODULE_BODY] = Function(module, MODULE_BODY)
        self._collect(self.tree, module, ())

    def _collect(self, parent: ast.AST, owner: str, classes: tuple[ast.ClassDef, ...]) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.stmt) and not is_docstring(node):
                self.top.statements.append(node)
            if isinstance(node, Definition):
                blank = Function(owner, node.name, classes=classes)
                self.functions.setdefault((owner, node.name), blank).definitions.append(node)
            elif isinstance(node, ast.ClassDef):
                self.classes[f"{owner}${node.name}"] = node
                self._collect(node, f"{owner}${node.name}", (*classes, node))
            elif not isinstance(node, ast.expr):
                self._collect(node, owner, classes)

    @functools.cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: it for it in ast.walk(self.tree) for child in ast.iter_child_nodes(it)}

    @functools.cached_property
    def by_first_line(self) -> dict[int, tuple[Function, Definition]]:
        functions = self.functions.values()
        return {first_line(it): (own, it) for own in functions for it in own.definitions}

    def named(self, name: str) -> list[Function]:
        return self._by_name.get(name, [])

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in self.functions.values():
            found.setdefault(function.name, []).append(function)
        return found


def read(path: str) -> str:
    with open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise SyntaxError(f"{path} is larger than {MAX_BYTES >> 20} MB")
    return importlib.util.decode_source(content)


def is_docstring(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def body(node: Definition) -> list[ast.stmt]:
    return node.body[is_docstring(node.body[0]) :]


def first_line(node: Definition | ast.ClassDef) -> int:
    """Where its code object starts."""
    return min([node.lineno, *(it.lineno for it in node.decorator_list)])


def head(statement: ast.AST) -> Iterator[ast.AST]:
    """A simple statement, or the parts of a compound one that are not in its blocks."""
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        yield statement
    elif not isinstance(statement, Definition):
        blocks = (ast.stmt, ast.ExceptHandler, ast.match_case)
        yield from (it for it in ast.iter_child_nodes(statement) if not isinstance(it, blocks))


def digest(nodes: list[ast.AST]) -> int:
    return zlib.crc32("".join(map(ast.dump, nodes)).encode(errors="replace")) >> 1


def last_name(node: ast.AST | None) -> str:
    """`c` for both `c` and `a.b.c`. Empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def parameters(node: Definition | ast.Lambda) -> list[ast.arg]:
    own = node.args
    every = [*own.posonlyargs, *own.args, own.vararg, *own.kwonlyargs, own.kwarg]
    return [it for it in every if it]
