"""The syntax by which a test reaches each special method."""

from testsmith_agent.catalog.shapes import BOOL, FLOAT, INT, STR, VOID, Shape

_BINARY = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_BINARY |= {"and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>", "matmul": "@"}
_ORDERS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_CONVERSIONS = {"len": INT, "str": STR, "repr": STR, "hash": INT, "bool": BOOL, "int": INT}
_CONVERSIONS |= {"float": FLOAT}
_COPY = ("«copy:deepcopy»($0)", None)

# By the method's name without its underscores: a template, and the result where that is fixed.
# A template whose result is `VOID` is a statement.
OPERATORS: dict[str, tuple[str, Shape | None]] = {
    **{name: (f"$0 {sign} $1", None) for name, sign in _BINARY.items()},
    **{f"r{name}": (f"$1 {sign} $0", None) for name, sign in _BINARY.items()},
    **{f"i{name}": (f"$0 {sign}= $1", VOID) for name, sign in _BINARY.items()},
    **{name: (f"$0 {sign} $1", BOOL) for name, sign in _ORDERS.items()},
    **{name: (f"{name}($0)", result) for name, result in _CONVERSIONS.items()},
    **{name: (f"{name}($0)", None) for name in ("abs", "next", "bytes", "round", "complex")},
    **{name: (f"{name}($0, $1)", None) for name in ("pow", "divmod", "format")},
    **dict.fromkeys(("deepcopy", "reduce", "reduce_ex", "getstate", "setstate"), _COPY),
    "copy": ("«copy:copy»($0)", None),
    "neg": ("-$0", None),
    "pos": ("+$0", None),
    "invert": ("~$0", None),
    "contains": ("$1 in $0", BOOL),
    "getitem": ("$0[$1]", None),
    "missing": ("$0[$1]", None),
    "setitem": ("$0[$1] = $2", VOID),
    "delitem": ("del $0[$1]", VOID),
    "iter": ("list($0)", None),
    "reversed": ("list(reversed($0))", None),
    "enter": ("with $0 as $r:\n    pass", None),
    "exit": ("with $0:\n    raise ValueError", VOID),
    "aenter": ("«asyncio:run»(«:enter»($0))", None),
    "aiter": ("«asyncio:run»(«:collect»($0))", None),
}
