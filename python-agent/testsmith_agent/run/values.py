"""Describes a value as far as an assertion could state it. None of the subject's code runs."""

import collections
import dataclasses
import datetime
import enum
import functools
import ipaddress
import math
import pathlib
import uuid
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from testsmith_agent import names
from testsmith_agent.names import Name
from testsmith_agent.run import wire
from testsmith_agent.run.stand_ins import StandIn, journal_of

MAX_ELEMENTS = 24
MAX_PARTS = 60
MAX_TEXT = 320
MAX_OBSERVED_TEXT = 4000
MAX_CALLS = 4
UNKNOWN = bytes((wire.UNKNOWN,))
ITERATOR, CALLABLE = ("collections.abc", "Iterator"), ("collections.abc", "Callable")
_MAPPINGS = (dict, collections.OrderedDict, collections.defaultdict, collections.Counter)
_SPELT = (Decimal, uuid.UUID, ipaddress.IPv4Address, ipaddress.IPv6Address, pathlib.PurePosixPath)
_FUNCTIONS = (FunctionType, BuiltinFunctionType, MethodType, functools.partial)
_CLOCK = ("hour", "minute", "second", "microsecond")


class _Unstatable(Exception):
    pass


def _tagged(tag: int, *parts: bytes) -> bytes:
    return bytes((tag,)) + b"".join(parts)


def _scalar(value: Any) -> bytes | None:
    kind = type(value)
    if kind is str:
        # An address, a stream, or a path in the worker's folder, is of this run alone.
        if " at 0x" in value or "<_io." in value or "testsmith-worker-" in value:
            return UNKNOWN
        if len(value) > MAX_OBSERVED_TEXT:
            return _tagged(wire.LONG_TEXT, wire.INT.pack(min(len(value), 1 << 31)))
        return b"\x09" + wire.text(value)
    if kind is int:
        if value.bit_length() < 64:
            return b"\x06" + wire.WHOLE.pack(value)
        is_short = value.bit_length() < 200
        return _tagged(wire.PARSED, wire.name(("int", str(value)))) if is_short else UNKNOWN
    if kind is bool:
        return _tagged(wire.BOOLEAN, wire.WHOLE.pack(value))
    if kind is float:
        return _tagged(wire.DOUBLE, wire.REAL.pack(value))
    return b"\0" if value is None else None


class Observer:
    """Describes the values of one test, in which `values` has what each statement gave."""

    def __init__(self, values: list[Any]) -> None:
        self._values, self._before, self._parts = values, 0, 0

    def describe(self, value: Any, before: int) -> bytes:
        """It may be described as the very value of a statement before the given one."""
        if (scalar := _scalar(value)) is not None:
            return scalar
        self._before, self._parts = before, 0
        try:
            if type(value) is list:
                return self._list(value)
            return self._literal(value, is_nested=False)
        except (_Unstatable, AttributeError):
            return self._opaque(value)

    def final(self, position: int, count: int) -> bytes:
        """A statement's value when the test has ended. That of a stand-in is its calls."""
        value = self._values[position]
        if type(value) is not StandIn:
            return self.describe(value, position)
        calls = journal_of(value)
        self._before, self._parts = count, 0
        shown = [self._call(*it) for it in calls] if len(calls) <= MAX_CALLS else []
        return _tagged(wire.CALLS, wire.INT.pack(len(calls)), bytes((len(shown),)), *shown)

    def _call(self, method: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> bytes:
        def argument(value: Any) -> bytes:
            try:
                return self._nested(value)
            except (_Unstatable, AttributeError):
                return UNKNOWN

        given = [("", it) for it in arguments] + list(keywords.items())
        return _composite(("", method), [(key, argument(it)) for key, it in given[:MAX_ELEMENTS]])

    def _same(self, value: Any) -> bytes | None:
        # A lambda is written where it is passed, and has no variable.
        for position in range(self._before * (type(value) is not FunctionType)):
            if self._values[position] is value:
                return bytes((wire.SAME, position))
        return None

    def _opaque(self, value: Any) -> bytes:
        kind = type(value)
        if kind is list:
            first = [_tagged(wire.OBJECT, wire.name(class_of(it))) for it in value[:1]]
            return _tagged(wire.LIST, wire.INT.pack(len(value)), bytes((len(first),)), *first)
        if same := self._same(value):
            return same
        return UNKNOWN if kind is StandIn else _tagged(wire.OBJECT, wire.name(class_of(value)))

    def _list(self, value: list[Any]) -> bytes:
        elements = self._all(value)
        if any(it[0] == wire.SAME for it in elements):
            return _composite(("builtins", "list"), [("", it) for it in elements])
        return _tagged(wire.LIST, wire.INT.pack(len(value)), bytes((len(value),)), *elements)

    def _all(self, values: Any) -> list[bytes]:
        if len(values) > MAX_ELEMENTS:
            raise _Unstatable
        return [self._nested(it) for it in values]

    def _nested(self, value: Any) -> bytes:
        self._parts += 1
        kind, scalar = type(value), _scalar(value)
        is_odd = (kind is str and len(value) > MAX_TEXT) or (kind is float and math.isnan(value))
        if self._parts > MAX_PARTS or is_odd or scalar == UNKNOWN:
            raise _Unstatable
        if scalar is not None:
            return scalar
        if kind is list:
            return self._display("list", value)
        if dataclasses.is_dataclass(kind) and (same := self._same(value)):
            return same
        try:
            return self._literal(value, is_nested=True)
        except _Unstatable:
            if same := self._same(value):
                return same
            raise

    def _display(self, kind: str, elements: Any) -> bytes:
        parts = self._all(elements)
        parts = sorted(parts) if kind == "set" else parts
        return _composite(("builtins", kind), [("", it) for it in parts])

    def _made(self, kind: type, arguments: Iterable[tuple[str, Any]]) -> bytes:
        name = names.name_of(kind)
        if name is None:
            raise _Unstatable
        return _composite(name, [(key, self._nested(it)) for key, it in arguments])

    def _literal(self, value: Any, is_nested: bool) -> bytes:
        kind = type(value)
        if kind is tuple:
            return self._display("tuple", value)
        if kind in (set, frozenset):
            return self._display("set", value)
        if kind in _MAPPINGS and len(value) <= MAX_ELEMENTS // 2:
            return self._display("dict", [part for it in dict.items(value) for part in it])
        if kind in (bytes, bytearray) and len(value) <= MAX_TEXT // 4:
            content = _tagged(wire.BYTES, wire.text(value.decode("latin-1")))
            return _composite(("builtins", "bytes"), [("", content)])
        if issubclass(kind, enum.Enum):
            name = names.name_of(kind)
            if name is None or not names.is_identifier(value._name_):
                raise _Unstatable
            return _tagged(wire.ENUM, wire.name(name), wire.text(value._name_))
        if issubclass(kind, type) and (name := names.name_of(value)):
            return _tagged(wire.CLASS, wire.name(name))
        if kind in _SPELT and len(text := str(value)) < MAX_TEXT and "NaN" not in text:
            return _tagged(wire.PARSED, wire.name((f"{kind.__module__}.{kind.__name__}", text)))
        if issubclass(kind, tuple) and hasattr(kind, "_fields") and kind.__eq__ is tuple.__eq__:
            if names.name_of(kind) is None or not all(map(names.is_identifier, kind._fields)):
                return self._display("tuple", tuple(tuple.__iter__(value)))
            return self._made(kind, zip(kind._fields, tuple.__iter__(value)))
        for base in (str, int, float):
            if issubclass(kind, base) and kind.__eq__ is base.__eq__:
                return self._nested(base.__getnewargs__(value)[0])
        return self._made(kind, _arguments(value, is_nested))


def _composite(name: Name, parts: list[tuple[str, bytes]]) -> bytes:
    each = (wire.text(key) + it for key, it in parts)
    return _tagged(wire.COMPOSITE, wire.name(name), bytes((len(parts),)), *each)


def _arguments(value: Any, is_nested: bool) -> Iterator[tuple[str, Any]]:
    """What makes an equal object, each with its keyword if it needs one."""
    kind: Any = type(value)
    if kind in (datetime.date, datetime.datetime, datetime.time):
        date = ("year", "month", "day") if kind is not datetime.time else ()
        clock = [getattr(value, it) for it in _CLOCK if kind is not datetime.date]
        while len(clock) > 2 and not clock[-1]:
            clock.pop()
        yield from (("", it) for it in [*(getattr(value, it) for it in date), *clock])
        if getattr(value, "tzinfo", None) is not None:
            yield "tzinfo", value.tzinfo
    elif kind is datetime.timedelta:
        parts = ((it, getattr(value, it)) for it in ("days", "seconds", "microseconds"))
        yield from (it for it in parts if it[1])
    elif kind is datetime.timezone:
        yield "", value.utcoffset(None)
    elif kind is Fraction:
        yield from (("", value.numerator), ("", value.denominator))
    elif kind is complex:
        yield from (("", value.real), ("", value.imag))
    elif kind is range:
        yield from (("", value.start), ("", value.stop), *[("", value.step)] * (value.step != 1))
    elif kind is collections.deque:
        yield "", list(value)
    elif _is_record(kind) and (is_nested or kind.__dataclass_params__.frozen):
        for field in dataclasses.fields(kind):
            if (own := object.__getattribute__(value, field.name)) is not field.default:
                yield field.name, own
    else:
        raise _Unstatable


@functools.cache
def _is_record(kind: Any) -> bool:
    """A dataclass that its fields make again, and that is compared by them."""
    if "__dataclass_params__" not in vars(kind) or hasattr(kind, "__post_init__"):
        return False
    is_plain = kind.__dataclass_params__.eq and kind.__dataclass_params__.init
    is_plain = is_plain and all(it.init and it.compare for it in dataclasses.fields(kind))
    return bool(is_plain and kind.__init__.__code__.co_filename == "<string>")


def class_of(value: Any) -> Name:
    kind: type = type(value)
    if kind in _FUNCTIONS:
        return CALLABLE
    nearest = names.nameable_classes(kind)[0]
    is_standard = nearest[0] in ("builtins", "itertools")
    return ITERATOR if is_standard and hasattr(kind, "__next__") else nearest
