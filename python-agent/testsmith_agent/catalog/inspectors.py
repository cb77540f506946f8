"""The ways in which an assertion can look at an object of the project."""

import enum
import inspect
from collections.abc import Iterator

from testsmith_agent import names
from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.reflection import Reflection
from testsmith_agent.catalog.shapes import UNKNOWN, VOID, Shape
from testsmith_agent.catalog.table import Operation, Table, holes
from testsmith_agent.code import facts


def inspectors(seen: Reflection, table: Table, shape: Shape) -> Iterator[Operation]:
    """What shows an object's state: its attributes, then its properties and plain queries."""
    is_list = shape.kind == "list"
    own = shape.parts[0] if is_list else shape
    if (
        own.kind != "class"
        or not seen.build.is_own(own.cls.__module__)
        or issubclass(own.cls, enum.Enum)
    ):
        return
    cls, start = own.cls, "$0[0]" if is_list else "$0"
    properties = [it for it in dir(cls) if isinstance(inspect.getattr_static(cls, it), property)]
    calls = [it for it in table.operations if it.has_receiver and it.role == "target"]
    calls = [
        it for it in calls if shapes.accepts(it.parameters[0].shape, own) and _is_query(seen, it)
    ]
    if not is_list:
        yield from (it for it in calls if it.name in ("iter", "str"))
    for name in dict.fromkeys([*seen.instance_attributes(cls), *properties]):
        is_covered = not is_list and any(it.name == name for it in calls)
        if not name.startswith("_") and names.is_identifier(name) and not is_covered:
            read = Operation(name, f"{start}.{name}", holes(shape), UNKNOWN, "inspector", "read")
            read.has_receiver, read.runs = True, (cls.__qualname__, name)
            yield read
    if not is_list:
        yield from (it for it in calls if it.name not in ("iter", "str"))
    for base, template in ((dict, "dict($0)"), (list, "list($0)"), (set, "set($0)")):
        if not is_list and (issubclass(cls, base) or (base is dict and hasattr(cls, "keys"))):
            yield Operation(
                "contents",
                template,
                holes(shape),
                UNKNOWN,
                "inspector",
                "method",
                has_receiver=True,
            )


def _is_query(seen: Reflection, call: Operation) -> bool:
    if len(call.parameters) > 1 or call.result == VOID or call.is_awkward or not call.is_public:
        return False
    if call.runs[1].startswith("__"):
        return call.name in ("iter", "str", "repr", "len")
    own = seen.source.functions.get(call.runs)
    runs = [own, *facts.callees(own, seen.source)] if own else []
    is_pure = not any(it[2] for function in runs for it in facts.fields(function))
    return call.form == "expression" and (not call.callee or (bool(own) and is_pure))
