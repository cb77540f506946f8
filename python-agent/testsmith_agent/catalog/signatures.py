"""The parameters of a function, each with a type from the best source that there is for it."""

import ast
import doctest
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from testsmith_agent.catalog import shapes
from testsmith_agent.catalog.annotations import Annotations
from testsmith_agent.catalog.shapes import ANY, BOOL, INT, KEY, NONE, STR, Shape, union
from testsmith_agent.catalog.usage import Evidence, Usage
from testsmith_agent.code.source import Definition, last_name
from testsmith_agent.names import is_identifier

MAX_PARAMETERS = 40
_PATH_NAME = re.compile(r"(.*_)?(path|file|filename|filepath|dir|directory|folder)")
_BY_NAME = (
    (r"[ijkn]|.*(count|index|idx|size|length|num|width|limit|start|stop|step|offset)", INT),
    (r"s|.*(text|name|string|str|line|word|prefix|suffix|sep|pattern|url|format|message)", STR),
    (r"(is|has|use|allow)_.*|flag|reverse|strict|verbose", BOOL),
    (r"fn|f|.*(func|function|callback|predicate|factory)", Shape("callable", (ANY,))),
    (r"key", KEY),
    (r"iterable|seq|sequence|items|values|.*list", shapes.container("list", ANY)),
    (r"d|.*(dict|mapping)", shapes.mapping(KEY, ANY)),
)
# What a test passes to code that checks the type of an argument, so that the check can fail.
_STRAYS = [STR, INT, Shape("list", (INT,)), Shape("constant", source="object()")]


@dataclass
class Parameter:
    name: str
    shape: Shape
    # One of "position", "keyword", "star", "stars", "hole", "attribute" and "answer".
    passing: str = "position"
    is_optional: bool = False
    is_typed: bool = True


@dataclass
class Callee:
    """A function, with its source where the project has that."""

    function: Any
    module: str
    owner: type | None
    definition: Definition | None
    usage: Usage | None


def signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        if sys.version_info >= (3, 14):
            import annotationlib

            return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
        return inspect.signature(function)
    except (ValueError, TypeError):
        return None


def examples_in(docstring: object) -> list[str]:
    try:
        found = doctest.DocTestParser().get_examples(
            docstring if isinstance(docstring, str) else ""
        )
    except ValueError:
        return []
    return [it.source for it in found]


def parameters_of(
    callee: Callee, declared: list[inspect.Parameter], annotations: Annotations
) -> list[Parameter]:
    """The required ones come first. A few are passed by position, and the others by keyword."""
    has_star = any(it.kind == it.VAR_POSITIONAL for it in declared)
    is_long = sum(it.default is it.empty for it in declared) > 3
    found: list[Parameter] = []
    for number, it in enumerate(declared[:MAX_PARAMETERS]):
        is_private = it.name.startswith("_") and it.default is not it.empty
        if is_private and not has_star and it.kind != it.POSITIONAL_ONLY:
            continue
        evidence = Evidence()
        if callee.usage and callee.definition:
            evidence = callee.usage.gather(callee.usage.uses(it.name, callee.definition))
        if it.kind in (it.VAR_POSITIONAL, it.VAR_KEYWORD):
            found += _variadic(callee, it, evidence, annotations)
            continue
        shape, is_typed = _shape(callee, it, number, evidence, annotations)
        is_optional = it.default is not it.empty
        follows_keyword = any(other.passing == "keyword" for other in found)
        wants_keyword = is_optional or is_long or follows_keyword or shape == BOOL
        may_choose = it.kind == it.POSITIONAL_OR_KEYWORD and not has_star
        is_keyword = it.kind == it.KEYWORD_ONLY or (may_choose and wants_keyword)
        passing = "keyword" if is_keyword else "position"
        found.append(Parameter(it.name, shape, passing, is_optional, is_typed))
    return sorted(found, key=lambda it: it.is_optional)


def _variadic(
    callee: Callee, it: inspect.Parameter, evidence: Evidence, annotations: Annotations
) -> list[Parameter]:
    usage, is_typed = callee.usage, it.annotation is not it.empty
    element = annotations.shape(it.annotation, callee.module, callee.owner) if is_typed else ANY
    if it.kind == it.VAR_POSITIONAL:
        element = usage.infer(evidence.elements) if usage and element == ANY else element
        return [Parameter(it.name, Shape("list", (element,)), "star", True, is_typed)]
    keys = [key for key in evidence.keys if is_identifier(key)]
    named = [(key, usage.infer(evidence.keys[key]) if usage else element) for key in keys]
    rest = Parameter(it.name, shapes.mapping(STR, element), "stars", True, is_typed)
    return [*(Parameter(key, shape, "keyword", True, False) for key, shape in named), rest]


def _shape(
    callee: Callee, it: inspect.Parameter, number: int, evidence: Evidence, annotations: Annotations
) -> tuple[Shape, bool]:
    """The type, and whether it is just what an annotation says."""
    is_checked = "checked" in evidence.ways
    declared = ANY
    if it.annotation is not it.empty:
        declared = annotations.shape(it.annotation, callee.module, callee.owner)
    paths = [shapes.PATH_TEXT] * 4 * (shapes.PATH_TEXT in evidence.types)
    paths += [shapes.PATH_TEXT] * bool(_PATH_NAME.fullmatch(it.name))
    if ANY not in declared.members:
        paths *= STR in declared.members
        tested = list(dict.fromkeys(evidence.types)) + _STRAYS[-1:] if is_checked else []
        nullable = [NONE] * ("nullable" in evidence.ways and it.default is None)
        return union([declared] * (1 + 2 * is_checked) + paths + tested + nullable), not is_checked
    found = callee.usage.candidates(evidence, 2) if callee.usage else []
    found += _of_examples(callee, it.name, number) * 2
    if it.default is not it.empty and type(it.default) is not object:
        found += [shapes.of_value(it.default)] * (1 if it.default is None else 6)
    if documented := _documented(callee, it.name, annotations):
        found += [documented] * 4
    if callee.usage and callee.definition:
        found += callee.usage.passed(callee.definition, it.name)
    if it.name in ("other", "that", "rhs") and callee.owner:
        found += [shapes.of_class(callee.owner)] * 5 + [ANY]
    is_guess = not set(found) - {NONE}
    found += (
        [shape for name, shape in _BY_NAME if re.fullmatch(name, it.name)][:1]
        * 3
        * (not evidence.calls)
    )
    found += [ANY] * is_guess + _STRAYS * is_checked + paths * (STR in found)
    return union(found), False


def _of_examples(callee: Callee, name: str, number: int) -> list[Shape]:
    """The types of the literals that the docstring's examples pass."""
    own = {getattr(callee.function, "__name__", ""), getattr(callee.owner, "__name__", "")}
    found = []
    for example in examples_in(getattr(callee.function, "__doc__", None)):
        try:
            for call in (it for it in ast.walk(ast.parse(example)) if isinstance(it, ast.Call)):
                given = [it.value for it in call.keywords if it.arg == name]
                given += call.args[number : number + 1]
                if given and last_name(call.func) in own:
                    found.append(shapes.of_value(ast.literal_eval(given[0])))
        except (SyntaxError, ValueError, TypeError):
            continue
    return list(dict.fromkeys(found))[:4]


def _documented(callee: Callee, name: str, annotations: Annotations) -> Shape | None:
    """A type in the style of Sphinx, Google or NumPy."""
    text = str(getattr(callee.function, "__doc__", ""))
    forms = (
        rf":type {name}:(.+)",
        rf":param (.+) {name}:",
        rf"\b{name} \((.+?)\)\s*:",
        rf"\n\s*{name} : (.+)",
    )
    found = next(filter(None, (re.search(it, text) for it in forms)), None)
    return annotations.of_text(found[1], callee.module) if found else None
