"""Makes a module count its loops and calls, and say what each of its functions depends on."""

import ast
import re

from testsmith_agent import marks
from testsmith_agent.code.source import Definition, is_docstring, last_name

_MARKS_OF_NAMES = {
    **dict.fromkeys(("set", "frozenset", "hash"), marks.INHERITED),
    **dict.fromkeys(("open", "read_text", "write_text", "getpreferredencoding"), marks.INHERITED),
    **dict.fromkeys(("fromtimestamp", "astimezone", "timestamp", "tzlocal"), marks.ZONE),
    **dict.fromkeys(("mktime", "localtime", "ctime"), marks.ZONE),
}
_SET_OPERATORS = (ast.Sub, ast.BitAnd, ast.BitOr, ast.BitXor)
_VIEW = re.compile("keys|items")


def hook(name: str, place: ast.AST, *arguments: ast.expr | int) -> ast.expr:
    """A call of one of the functions in `tracing`, at the position of another node."""
    given = [it if isinstance(it, ast.expr) else at(ast.Constant(it), place) for it in arguments]
    return at(ast.Call(at(ast.Name(f"_testsmith_{name}", ast.Load()), place), given, []), place)


def at(node: ast.expr, place: ast.AST) -> ast.expr:
    return ast.copy_location(node, place)


def as_statement(call: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Expr(call), call)


def count_steps(tree: ast.AST, module_flag: int) -> int:
    """Changes the tree in place. Gives the marks of the code that is outside its functions."""
    found = 0
    pending = list(ast.iter_child_nodes(tree))
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            flags = module_flag | count_steps(node, module_flag)
            start = as_statement(hook("enter", node.body[0], flags))
            node.body.insert(is_docstring(node.body[0]), start)
            continue
        found |= _marks_of(node)
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            # A set that is only searched shows no order.
            children = [it for it in children if not isinstance(it, ast.Set)]
        pending += children
        if isinstance(node, ast.For | ast.AsyncFor | ast.While):
            node.body.insert(0, as_statement(hook("step", node)))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, hook("step", node.iter))
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow | ast.LShift):
            node.right = hook("exponent", node.right, node.right)
    return found


def _marks_of(node: ast.AST) -> int:
    if isinstance(node, ast.Set | ast.SetComp):
        return marks.INHERITED
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Name) and node.func.id == "id":
            return marks.IDENTITY
        return _MARKS_OF_NAMES.get(last_name(node.func), 0)
    if isinstance(node, ast.keyword) and last_name(node.value) == "set":
        return marks.INHERITED
    if isinstance(node, ast.BinOp) and isinstance(node.op, _SET_OPERATORS):
        calls = (it.func for it in (node.left, node.right) if isinstance(it, ast.Call))
        return marks.INHERITED * any(_VIEW.fullmatch(last_name(it)) for it in calls)
    return 0
