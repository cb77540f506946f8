"""Outlines a project's modules without importing them, for choosing subjects and finding changes."""

import ast
import re
import zlib
from collections.abc import Iterator
from typing import Any

from testsmith_agent.code import facts
from testsmith_agent.code.source import Function, Source, digest, head, is_docstring

_GENERATED = re.compile(
    r"(#.*\n|\s)*?#.*(@generated|generated (by|from)|auto-?generated|do not edit)", re.IGNORECASE
)
_BRANCHING = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.match_case)


def outline(paths: dict[str, str]) -> dict[str, Any]:
    """The modules and their classes by name. A module that does not parse is left out."""
    sources = {}
    for module, path in paths.items():
        try:
            sources[module] = Source(module, path)
        except (SyntaxError, ValueError, OSError, RecursionError):
            continue
    classes = {}
    for source in sources.values():
        visible = [
            source,
            *(sources[it] for it in dict.fromkeys(_imports(source)) if it in sources),
        ]
        is_generated = bool(_GENERATED.match(source.text[:600]))
        for owner in (source.module, *source.classes):
            own = [it for it in source.functions.values() if it.owner == owner]
            declared = source.classes.get(owner)
            classes[owner] = {
                "is_generated": is_generated,
                "digest": zlib.crc32(source.text.encode(errors="replace")),
                "declaration": digest(list(head(declared))) if declared else 0,
                "methods": [_method(it, visible) for it in own],
            }
    return classes


def _imports(source: Source) -> Iterator[str]:
    package = source.module.split(".") + [""] * source.path.endswith("__init__.py")
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Import):
            yield from (it.name for it in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: -node.level] if node.level else []
            origin = ".".join([*start, *filter(None, [node.module])])
            yield origin
            yield from (f"{origin}.{it.name}" for it in node.names)


def _method(function: Function, visible: list[Source]) -> dict[str, Any]:
    inner = (it for it in function.nodes if isinstance(it, ast.stmt) and not is_docstring(it))
    statements = sorted(function.statements or inner, key=lambda it: it.lineno)
    calls = [
        [callee.owner, callee.name, line]
        for name, line in facts.mentions(function)
        for source in visible
        for callee in facts.resolve(name, source)
    ]
    return {
        "name": function.name,
        "has_logic": bool(function.definitions) and not facts.is_accessor(function),
        "branches": 2 * sum(isinstance(it, _BRANCHING) for it in function.nodes),
        "instructions": [[it.lineno, digest(list(head(it)))] for it in statements],
        "calls": calls,
        "fields": list(facts.fields(function)),
        "behaviour": function.digest,
    }
