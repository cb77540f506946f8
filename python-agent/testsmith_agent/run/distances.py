"""How far a condition was from going the other way. Nothing here runs the subject's code."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from testsmith_agent.code.patterns import portable

# `MEMBER` looks for an input among known values, and `PART` for a known value in an input.
EQUAL, UNEQUAL, BELOW, AT_LEAST, ABOVE, AT_MOST, MEMBER, PART = range(8)
INTEGERS, FLOATS, TEXTS, PATTERN = range(1, 5)

# The kind of two compared values, what was there, and what was looked for.
Operands = tuple[int, Any, Any] | None

MAX_DISTANCE = 1e300
# Values of different types are further apart than most of one type.
UNLIKE = 1e6
MAX_TEXT = 400
MAX_ELEMENTS = 48
_NUMBERS = {int, float, bool, Decimal, Fraction}
_TEXTS = {str, bytes}
_CONTAINERS = {list, tuple, set, frozenset, dict}
_CHARACTER_CLASSES = {
    "isdigit": "[0-9]+",
    "isdecimal": "[0-9]+",
    "isnumeric": "[0-9]+",
    "isalpha": "[a-z]+",
    "isalnum": "[a-z0-9]+",
    "islower": "[a-z]+",
    "isupper": "[A-Z]+",
    "istitle": "[A-Z][a-z]+",
    "isspace": " +",
}
SEEKING_METHODS = {
    *_CHARACTER_CLASSES,
    *("startswith", "endswith", "find", "rfind", "match", "fullmatch", "search", "get"),
}


def _text(value: str | bytes) -> str:
    text = value[:MAX_TEXT] if isinstance(value, str) else value[:MAX_TEXT].decode("latin-1")
    # An object's address differs from one process to the next.
    return text.partition(" at 0x")[0]


def _between_texts(left: str, right: str) -> float:
    changes = (abs(ord(one) - ord(other)) for one, other in zip(left, right) if one != other)
    return 2.0 * abs(len(left) - len(right)) + sum(1 + it / (it + 8) for it in changes)


def between(left: Any, right: Any) -> tuple[float, Operands]:
    """Zero only for equal numbers or texts."""
    kind, other = type(left), type(right)
    if kind in _NUMBERS and other in _NUMBERS:
        if kind is int and other is int and max(abs(left), abs(right)) < 1 << 63:
            return float(abs(left - right)), (INTEGERS, left, right)
        try:
            left, right = float(left), float(right)
        except (OverflowError, ValueError):
            return MAX_DISTANCE, None
        gap = abs(left - right)
        return MAX_DISTANCE if math.isnan(gap) else min(gap, MAX_DISTANCE), (FLOATS, left, right)
    if kind is other and kind in _TEXTS:
        left, right = _text(left), _text(right)
        return _between_texts(left, right), (TEXTS, left, right)
    if kind is other and kind in (tuple, list):
        if len(left) != len(right):
            return between(len(left), len(right))
        pairs = islice(zip(left, right), MAX_ELEMENTS)
        gaps = [between(one, two) for one, two in pairs if type(one) not in (tuple, list)]
        gaps = [it for it in gaps if it[0]]
        return min(sum(it[0] for it in gaps), MAX_DISTANCE), gaps[0][1] if gaps else None
    return 1.0 if kind is other else UNLIKE, None


def _to_nearest(value: object, known: Any) -> tuple[float, Operands]:
    if type(known) is range:
        return between(value, known.start)
    if type(known) not in _CONTAINERS and type(known) is not str:
        return 1.0, None
    gaps = (between(value, it) for it in islice(known, MAX_ELEMENTS))
    return min(gaps, key=lambda it: it[0], default=(2 * UNLIKE, None))


def to_other_outcome(relation: int, left: Any, right: Any, holds: bool) -> tuple[float, Operands]:
    if relation < MEMBER:
        gap, operands = between(left, right)
        if relation <= UNEQUAL:
            return (1.0 if holds == (relation == EQUAL) else gap or 1.0), operands
        return gap + 1.0, operands
    if holds:
        return 1.0, None
    if type(left) is type(right) and type(left) in _TEXTS and (relation == PART or len(left) != 1):
        return 1.0, (TEXTS, _text(right), _text(left))
    gap, operands = _to_nearest(left, right)
    if relation == PART and operands:
        operands = (operands[0], operands[2], operands[1])
    return gap or 1.0, operands


def to_other_truth(value: Any, sought: Operands) -> tuple[float, Operands]:
    if sought is not None:
        kind, found, wanted = sought
        return 1.0 + (_between_texts(found, wanted) if kind == TEXTS else 0.0), sought
    if type(value) in (int, float) and value:
        return between(value, 0)
    return 1.0, None


def sought_by(owner: Any, method: str, arguments: tuple[Any, ...]) -> Operands:
    """What a method of a text, a pattern or a dictionary would have had to find."""
    first = arguments[0] if arguments else None
    if isinstance(owner, re.Pattern):
        is_text = isinstance(first, str | bytes)
        return (PATTERN, _text(first), portable(owner)) if first is not None and is_text else None
    if type(owner) is dict:
        return _to_nearest(first, owner)[1]
    if type(owner) not in _TEXTS:
        return None
    if method in _CHARACTER_CLASSES:
        return PATTERN, _text(owner), _CHARACTER_CLASSES[method]
    wanted = first[0] if isinstance(first, tuple) and first else first
    if not isinstance(wanted, str | bytes):
        return None
    part = {"startswith": owner[: len(wanted)], "endswith": owner[-len(wanted) :]}
    return TEXTS, _text(part.get(method, owner)), _text(wanted)
