"""How a test makes containers, functions, files and values of the standard library's classes."""

import collections
import datetime
import decimal
import fractions
import io
import pathlib
import re
import uuid
from collections.abc import Iterator
from types import ModuleType

from testsmith_agent import names
from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.shapes import (
    ANY,
    BYTES,
    FLOAT,
    INT,
    KEY,
    NONE,
    STR,
    VOID,
    Shape,
    union,
)
from testsmith_agent.catalog.signatures import Parameter
from testsmith_agent.catalog.table import Operation, holes

_DISPLAYS = {
    "list": "[$*]",
    "tuple": "($*)",
    "set": "set([$*])",
    "frozenset": "frozenset([$*])",
    "deque": "«collections:deque»([$*])",
    "iterator": "iter([$*])",
}
_BOUND = union([INT, INT, NONE])
_FILE = '$r = «:tmp_path» / "data.txt"\n$r.write_text($0, encoding="utf-8")'
_DATE, _MOMENT, _SPAN = "«datetime:date»", "«datetime:datetime»", "«datetime:timedelta»"
_ZONE = "«datetime:timezone»"
_STANDARD: dict[type, list[tuple[str, tuple[Shape, ...]]]] = {
    datetime.date: [(f"{_DATE}(2024, 3, 15)", ()), (f"{_DATE}($0, $1, $2)", (INT, INT, INT))],
    datetime.datetime: [
        (f"{_MOMENT}(2024, 3, 15, 9, 30)", ()),
        (f"{_MOMENT}(2024, $0, $1, $2, $3)", (INT, INT, INT, INT)),
        (f"{_MOMENT}(2024, 3, $0, tzinfo=$1)", (INT, shapes.of_class(datetime.timezone))),
    ],
    datetime.time: [("«datetime:time»($0, $1)", (INT, INT))],
    datetime.timedelta: [
        (f"{_SPAN}({it}=$0)", (INT,)) for it in ("days", "seconds", "microseconds")
    ],
    datetime.timezone: [(f"{_ZONE}({_SPAN}(hours=$0))", (INT,))],
    decimal.Decimal: [("«decimal:Decimal»($0)", (INT,)), ("«decimal:Decimal»($s0)", (FLOAT,))],
    fractions.Fraction: [("«fractions:Fraction»($0, $1)", (INT, INT))],
    uuid.UUID: [("«uuid:UUID»(int=$0)", (INT,))],
    complex: [("complex($0, $1)", (INT, INT))],
    bytearray: [("bytearray($0)", (BYTES,))],
    memoryview: [("memoryview($0)", (BYTES,))],
    range: [("range($0)", (INT,)), ("range($0, $1)", (INT, INT))],
    slice: [("slice($0, $1)", (_BOUND, _BOUND)), ("slice($0, $1, $2)", (_BOUND, _BOUND, INT))],
    io.StringIO: [("«io:StringIO»($0)", (STR,)), ("«io:StringIO»()", ())],
    io.BytesIO: [("«io:BytesIO»($0)", (BYTES,)), ("«io:BytesIO»()", ())],
    re.Pattern: [("«re:compile»($0)", (STR,))],
    re.Match: [('«re:match»("(.*)", $0)', (STR,))],
    collections.OrderedDict: [("«collections:OrderedDict»($0)", (shapes.mapping(KEY, ANY),))],
    collections.Counter: [("«collections:Counter»($0)", (shapes.mapping(KEY, INT),))],
    collections.defaultdict: [("«collections:defaultdict»(list)", ())],
    pathlib.PurePosixPath: [("«pathlib:PurePosixPath»($0)", (STR,))],
    pathlib.Path: [('«:tmp_path» / "new.txt"', ()), ("«:tmp_path»", ()), (_FILE, (STR,))],
    ValueError: [("ValueError($0)", (STR,))],
}
_SHOWN: dict[type, list[tuple[str, str, Shape]]] = {
    io.StringIO: [("getvalue", "$0.getvalue()", STR)],
    io.BytesIO: [("getvalue", "$0.getvalue()", BYTES)],
    pathlib.Path: [
        ("content", '$0.read_text(encoding="utf-8")', STR),
        ("exists", "$0.exists()", shapes.BOOL),
    ],
}


def has_recipe(cls: type) -> bool:
    return any(cls in it.__mro__ for it in _STANDARD)


def subclasses_with_recipes(cls: type) -> list[Shape]:
    return [
        shapes.of_class(it) for it in _STANDARD if cls in it.__mro__[1:] and cls not in _STANDARD
    ]


def makers(shape: Shape) -> Iterator[Operation]:
    kind, parts = shape.kind, shape.parts
    if kind in _DISPLAYS:
        yield Operation(kind, _DISPLAYS[kind], holes(*parts), shape, kind="array", form="elements")
        if parts == (INT,) and kind == "list":
            yield Operation(kind, "list(range($0))", holes(INT), shape)
    elif kind == "dict":
        entry = Shape("entry", parts)
        yield Operation(kind, "{$*}", holes(entry), shape, kind="array", form="elements")
    elif kind in ("entry", "fixed"):
        inputs = ", ".join(f"${it}" for it in range(len(parts)))
        yield Operation(kind, f"({inputs}{',' * (len(parts) == 1)})", holes(*parts), shape)
    elif kind == "record":
        keys = [Parameter(it.name, it.shape, "hole", it.is_optional) for it in shape.fields]
        yield Operation(kind, "", sorted(keys, key=lambda it: it.is_optional), shape, form="record")
    elif kind == "constant":
        yield Operation(
            re.sub(r"\W+", "_", shape.source).strip("_"), shape.source, [], shape, kind="constant"
        )
    elif kind == "path_text":
        yield Operation("path", "str($0)", holes(shapes.of_class(pathlib.Path)), shape)
    elif kind == "callable":
        yield from _functions(shape)
    elif kind == "class":
        for template, inputs_ in _STANDARD.get(shape.cls, ()):
            form = "statement" if "$r" in template else "expression"
            yield Operation(shape.cls.__name__, template, holes(*inputs_), shape, form=form)


def matches(module: ModuleType) -> Iterator[Operation]:
    """Code that takes a match usually has the pattern for it."""
    for name, value in list(vars(module).items()):
        if type(value) is re.Pattern and names.is_identifier(name):
            template = f"{names.placeholder((module.__name__, name))}.search($0)"
            text = STR if isinstance(value.pattern, str) else BYTES
            yield Operation("match", template, holes(text), shapes.of_class(re.Match))


def _functions(shape: Shape) -> Iterator[Operation]:
    result, *taken = shape.parts
    usual = {0: "" if shape.source else " *args, **kwargs", 1: " value"}
    signature = usual.get(len(taken), " " + ", ".join("abcdefgh"[: len(taken)]))
    if result in (NONE, ANY):
        mock = Operation("callback", "", [], shape, kind="stand_in", form="mock", commands=[""])
        yield from [mock] * (result == NONE)
    if result.kind == "awaitable":
        answer = [Parameter("", result.parts[0], "answer", True)] * (result.parts[0] != NONE)
        yield Operation("callback", "", answer, shape, kind="stand_in", form="mock", awaited=[""])
    elif result not in (NONE, VOID):
        yield Operation("function", f"lambda{signature}: $0", holes(result), shape)
    if len(taken) == 1 or (not taken and not shape.source):
        own = taken[0] if taken else ANY
        if result == ANY or shapes.accepts(result, own):
            yield Operation("identity", "lambda value: value", [], shape)
        for function, gives in (("str", STR), ("abs", INT), ("len", INT), ("bool", shapes.BOOL)):
            if shapes.accepts(result, gives):
                yield Operation(function, function, [], shape, kind="constant")
        if shapes.accepts(result, INT) and shapes.accepts(own, INT):
            yield Operation("remainder", "lambda value: value % 2", [], shape)
    if len(taken) == 2 and result == ANY:
        yield Operation("max", "max", [], shape, kind="constant")


def inspectors(shape: Shape) -> Iterator[Operation]:
    shown = list(_SHOWN.get(shape.cls, ())) if shape.kind == "class" else []
    if shape.kind in ("list", "tuple", "set", "dict", "unknown"):
        shown.append(("len", "len($0)", INT))
    for name, template, result in shown:
        yield Operation(
            name, template, holes(shape), result, "inspector", "method", has_receiver=True
        )
