"""Rewrites a regular expression in the plain syntax from which the controller draws matches."""

import functools
import importlib
import re
import sys
from typing import Any

_PARSER = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_CATEGORIES = {
    "CATEGORY_DIGIT": "0-9",
    "CATEGORY_WORD": "a-zA-Z0-9_",
    "CATEGORY_SPACE": r"\x20\n",
    "CATEGORY_NOT_DIGIT": "a-z",
    "CATEGORY_NOT_WORD": r"\x20\x2d\x2e",
    "CATEGORY_NOT_SPACE": "a-z0-9",
}
_MAX_LENGTH = 20_000


@functools.cache
def portable(pattern: re.Pattern[Any]) -> str:
    """It has no anchors, look-around or back references, so a drawn text may not match."""
    text = _sequence(_PARSER.parse(pattern.pattern, pattern.flags))
    return text if len(text) <= _MAX_LENGTH else ""


def _character(code: int) -> str:
    is_surrogate = 0xD800 <= code < 0xE000
    return rf"\x{{{0xE000 if is_surrogate else code:x}}}"


def _sequence(items: Any) -> str:
    return "".join(_item(str(operation), value) for operation, value in items)


def _item(operation: str, value: Any) -> str:
    match operation:
        case "LITERAL":
            return _character(value)
        case "NOT_LITERAL":
            return f"[^{_character(value)}]"
        case "ANY":
            return "."
        case "NEGATE":
            return "^"
        case "RANGE":
            return f"{_character(value[0])}-{_character(value[1])}"
        case "CATEGORY":
            return _CATEGORIES.get(str(value), "a")
        case "IN":
            return f"[{_sequence(value)}]"
        case "BRANCH":
            return f"(?:{'|'.join(map(_sequence, value[1]))})"
        case "SUBPATTERN":
            return f"(?:{_sequence(value[3])})"
        case "ATOMIC_GROUP":
            return f"(?:{_sequence(value)})"
        case "GROUPREF_EXISTS":
            return f"(?:{_sequence(value[1])}|{_sequence(value[2] or ())})"
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, body = value
            return f"(?:{_sequence(body)}){{{least},{'' if most == _PARSER.MAXREPEAT else most}}}"
    return ""
