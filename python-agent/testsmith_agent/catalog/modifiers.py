"""The ways in which a test changes an object of the project before it passes it."""

import enum
from collections.abc import Iterator
from types import FunctionType

from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.reflection import Reflection
from testsmith_agent.catalog.shapes import ANY, VOID
from testsmith_agent.catalog.signatures import Parameter, signature_of
from testsmith_agent.catalog.table import Operation
from testsmith_agent.code import facts
from testsmith_agent.code.source import last_name


def assignments(seen: Reflection, cls: type) -> Iterator[Operation]:
    """For the public attributes that the subject reads, and that no constructor takes."""
    usage, signature = seen.usage(seen.source.module), signature_of(cls)
    if not usage or not signature or issubclass(cls, enum.Enum | tuple):
        return
    declared = seen.annotations.of_attributes(cls)
    for name in seen.instance_attributes(cls):
        reads = [it for it in usage.accesses(name) if last_name(it.value) != "self"]
        if reads and not name.startswith("_") and name not in signature.parameters:
            shape = declared.get(name) or usage.infer(reads)
            inputs = [
                Parameter("self", shapes.of_class(cls), "hole"),
                Parameter(name, shapes.STR if shape == ANY else shape, "hole", is_typed=False),
            ]
            write = Operation(f"set_{name}", f"$0.{name} = $1", inputs, VOID, "modifier", "method")
            write.form, write.has_receiver, write.is_awkward = "statement", True, True
            yield write


def changing_methods(seen: Reflection, cls: type) -> list[tuple[str, FunctionType]]:
    """The public methods that write an attribute of their object."""
    found = []
    for name, raw in vars(cls).items():
        is_public = type(raw) is FunctionType and not name.startswith("_")
        own = seen.source_of(raw, name, cls) if is_public else None
        if own and any(it[2] for it in facts.fields(own)):
            found.append((name, raw))
    return found
