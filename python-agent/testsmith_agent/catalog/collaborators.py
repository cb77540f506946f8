"""Stand-ins for the collaborators of a subject, with the members that it uses."""

import ast
import inspect

from testsmith_agent import names
from testsmith_agent.catalog.reflection import Reflection
from testsmith_agent.catalog.shapes import ANY, NONE, VOID, Field, Shape
from testsmith_agent.catalog.signatures import Parameter, signature_of
from testsmith_agent.catalog.table import Operation, reference
from testsmith_agent.code.source import last_name


def used_members(seen: Reflection, cls: type) -> tuple[Field, ...]:
    """The attributes and methods of a class that the subject mentions."""
    usage, declared = seen.usage(seen.source.module), seen.annotations.of_attributes(cls)
    assert usage
    found = []
    for name in sorted({*seen.attribute_names(cls), *declared}):
        accesses = [it for it in usage.accesses(name) if last_name(it.value) != "self"]
        if not accesses or name.startswith("__"):
            continue
        used, raw = usage.member(name, accesses, 1), inspect.getattr_static(cls, name, None)
        signature = signature_of(raw.fget if isinstance(raw, property) else raw)  # type: ignore[arg-type]
        shape = declared.get(name, ANY)
        if signature and signature.return_annotation is not signature.empty:
            shape = seen.annotations.shape(signature.return_annotation, cls.__module__, cls)
        shape = used.shape if shape in (ANY, NONE) or used.use == "command" else shape
        found.append(Field(name, shape, True, used.use, inspect.iscoroutinefunction(raw)))
    return tuple(found[:16])


def stand_in(seen: Reflection, shape: Shape, fields: tuple[Field, ...]) -> Operation:
    fields = tuple(it for it in fields if names.is_identifier(it.name))
    if shape.cls is None and not any(it.use for it in fields):
        given = [Parameter(it.name, it.shape, "keyword", is_typed=False) for it in fields]
        return Operation("namespace", "$c", given, shape, callee="«types:SimpleNamespace»")
    failure = _caught(seen)
    scripted = [it for it in fields if it.shape != VOID or failure]
    given = [
        Parameter(it.name, it.shape, "answer" if it.use else "attribute", bool(it.use))
        for it in sorted(scripted, key=lambda it: bool(it.use))
    ]
    made = Operation("mock", failure, given, shape, kind="stand_in", form="mock")
    made.callee = (reference(shape.cls) or "") if shape.cls else ""
    made.commands = [it.name for it in fields if it.use == "command"]
    made.awaited = [it.name for it in fields if it.is_awaited]
    return made


def _caught(seen: Reflection) -> str:
    """An exception that the subject handles, which a collaborator may be scripted to raise."""
    handlers = (it for it in ast.walk(seen.source.tree) if isinstance(it, ast.ExceptHandler))
    for kind in (getattr(it.type, "elts", [it.type])[0] for it in handlers if it.type):
        cls = seen.annotations.evaluate(ast.unparse(kind), seen.source.module)
        cls = RuntimeError if cls is Exception else cls
        if isinstance(cls, type) and issubclass(cls, Exception) and reference(cls):
            return reference(cls) or ""
    return ""
