"""Collects what a test of one module can call, and then how to make whatever those calls take."""

import ast
import contextlib
import enum
import functools
import inspect
import re
import sys
from dataclasses import replace
from types import FunctionType
from typing import Any

from testsmith_agent import names
from testsmith_agent.builds import Build
from testsmith_agent.catalog import recipes, shapes
from testsmith_agent.catalog.collaborators import stand_in, used_members
from testsmith_agent.catalog.inspectors import inspectors
from testsmith_agent.catalog.modifiers import assignments, changing_methods
from testsmith_agent.catalog.operators import OPERATORS
from testsmith_agent.catalog.reflection import MAX_SUBCLASSES, Reflection
from testsmith_agent.catalog.shapes import ANY, NONE, UNKNOWN, VOID, Shape
from testsmith_agent.catalog.signatures import Callee, Parameter, parameters_of, signature_of
from testsmith_agent.catalog.table import Operation, Table, holes, reference
from testsmith_agent.code import facts
from testsmith_agent.code.source import Function
from testsmith_agent.run.values import CALLABLE, ITERATOR

# A class further than this from the subject's own calls gets no makers.
MAX_DEPTH = 6
MAX_CONSTANTS = 24
MAX_INSPECTORS = 20
MAX_MODIFIERS = 8
_FIRST_FEW = "list(«itertools:islice»($c, 5))"
_RETURNED_FUNCTION = Shape("function")
# Looking at a proxy, or at a class with a metaclass, runs code that may raise anything. That costs
# one member, and not the module.
_UNLESS_UNREADABLE = contextlib.suppress(Exception)


class Catalog:
    def __init__(self, build: Build, results: dict[str, Any], avoids_private: bool = False) -> None:
        """`results` has, by an operation's key, the class that it was seen to give."""
        self.build, self._results, self._avoids_private = build, results, avoids_private
        self.module = sys.modules[build.subjects[0]]
        self._seen, self.table = Reflection(build), Table()
        self.source = source = self._seen.source
        self._has_makers: set[type] = set()
        own = [it for it in self._seen.classes if it.__module__ == source.module]
        plain = (
            it for it in own if not it.__name__.startswith("_") and not issubclass(it, Exception)
        )
        self.table.anything += [shapes.of_class(it) for it in plain][:2]
        for name, value in list(vars(self.module).items()):
            with _UNLESS_UNREADABLE:
                if self._is_own_function(name, value):
                    self._add_function(name, value, names.placeholder((source.module, name)), None)
        for cls in own:
            with _UNLESS_UNREADABLE:
                self._add_makers(cls, "target")
            self._add_methods(cls)
        for shape in self.table.anything:
            self.table.intern(shape)
        while self.table.pending:
            shape, self.table.depth = self.table.pending.popleft()
            with _UNLESS_UNREADABLE:
                self._complete(shape)

    def describe(self) -> dict[str, Any]:
        return self.table.describe()

    def _is_own_function(self, name: str, value: Any) -> bool:
        is_defined = (self.source.module, name) in self.source.functions
        is_alias = type(value) is FunctionType and value.__module__ == self.source.module
        is_function = callable(value) and not names.is_class(value) and names.is_identifier(name)
        return is_function and (is_defined or is_alias) and not name.startswith("__")

    @functools.cached_property
    def _reachable(self) -> set[Function]:
        """The functions that the module's public ones may run."""
        functions = self.source.functions.values()
        found = [it for it in functions if not _is_private(it.name) and it.definitions]
        seen = set(found)
        for function in found:
            new = [it for it in facts.callees(function, self.source) if it not in seen]
            seen.update(new)
            found += new
        return seen

    def _call(self, name: str, value: Any, owner: type | None, skipped: int) -> Operation | None:
        """A call of a function or a class, without its first `skipped` parameters."""
        if self._avoids_private and _is_private(name):
            return None
        is_class = names.is_class(value)
        function, home = value, owner
        if is_class:
            home = next(it for it in value.__mro__ if {"__init__", "__new__"} & set(vars(it)))
            name = "__init__" if "__init__" in vars(home) else "__new__"
            function = getattr(home, name)
        own, signature = self._seen.source_of(function, name, home), signature_of(value)
        if signature is None and not is_class:
            return None
        module = (home.__module__ if home else None) or self.source.module
        callee = Callee(
            value, module, owner, own.definitions[-1] if own else None, self._seen.usage(module)
        )
        declared = list(signature.parameters.values())[skipped:] if signature else []
        parameters = parameters_of(callee, declared, self._seen.annotations)
        if is_class and not own and issubclass(value, BaseException):
            parameters = [Parameter("message", shapes.STR)]
        result = shapes.of_class(value) if is_class else self._result(callee, signature)
        runs = (own.owner, own.name) if own else (module, name)
        is_own = module == self.source.module and not (is_class and own is None)
        made = Operation(name, "$c", parameters, result, "target", "method", runs=runs, value=value)
        made.is_own, made.is_public = is_own, not _is_private(value.__name__ if is_class else name)
        made.is_awkward = not made.is_public and own in self._reachable
        return made

    def _result(self, callee: Callee, signature: inspect.Signature | None) -> Shape:
        if signature and signature.return_annotation is not signature.empty:
            declared = self._seen.annotations.shape(
                signature.return_annotation, callee.module, callee.owner
            )
            members = [it for it in dict.fromkeys(declared.members) if it != NONE]
            if not members:
                return VOID
            is_exact = len(members) == 1 and members[0].kind not in ("any", "callable", "constant")
            return members[0] if is_exact else UNKNOWN
        inner = ast.walk(callee.definition) if callee.definition else [ast.Yield()]
        gives = (isinstance(it, ast.Yield | ast.YieldFrom) or _returns_value(it) for it in inner)
        return UNKNOWN if any(gives) else VOID

    def _add(self, operation: Operation) -> int:
        """Gives it the result that it was seen to have, where no annotation says."""
        seen = self._results.get(operation.key)
        if seen and operation.result.kind in ("unknown", "iterator", "list"):
            name, is_list = (seen["module"], seen["path"]), seen["is_list"]
            cls = names.find(name)
            if name == ITERATOR and not is_list and operation.template == "$c":
                return self._add_consumed(operation)
            if name == CALLABLE and not is_list:
                operation.result = _RETURNED_FUNCTION
            elif isinstance(cls, type) and name != ITERATOR:
                exact = shapes.of_class(cls).members[-1]
                operation.result = Shape("list", (exact,)) if is_list else exact
                operation.result = UNKNOWN if operation.result == ANY else operation.result
        return self.table.add(operation)

    def _add_consumed(self, operation: Operation) -> int:
        """An iterator does its work only when it is read, and may never end."""
        element = operation.result.parts[0] if operation.result.kind == "iterator" else ANY
        operation.template, operation.result = "list($c)", Shape("list", (element,))
        if not operation.is_awkward:
            self._add(replace(operation, template=_FIRST_FEW, is_awkward=True))
        return self._add(operation)

    def _add_function(
        self, name: str, value: Any, callee: str, owner: type | None, has_receiver: bool = False
    ) -> int | None:
        made = self._call(name, value, owner, int(has_receiver))
        if made is None:
            return None
        made.callee, made.has_receiver = callee, has_receiver
        if has_receiver and owner:
            made.parameters.insert(0, Parameter("self", shapes.of_class(owner), "hole"))
        inner = inspect.unwrap(value)
        if inspect.isasyncgenfunction(inner):
            is_manager = inner is not value
            made.template = f"«asyncio:run»(«:{'enter' if is_manager else 'collect'}»($c))"
            made.result = UNKNOWN
        elif inspect.iscoroutinefunction(inner):
            made.template = "«asyncio:run»($c)"
        elif inspect.isgeneratorfunction(inner) and _is_context_manager(value):
            made.template, made.form, made.result = "with $c as $r:\n    pass", "statement", UNKNOWN
            self._add(replace(made, template="with $c:\n    raise ValueError", result=VOID))
        elif inspect.isgeneratorfunction(inner) or made.result.kind == "iterator":
            return self._add_consumed(made)
        return self._add(made)

    def _add_makers(self, cls: type, role: str) -> None:
        """Constructors, factories and constants."""
        written, shape = reference(cls), shapes.of_class(cls)
        if written is None or cls in self._has_makers:
            return
        self._has_makers.add(cls)
        constants = [(f"{written}.{it}", it, own) for it, own in vars(cls).items()]
        home = sys.modules[cls.__module__] if role == "maker" else self.module
        constants += [
            (names.placeholder((home.__name__, it)), it, own) for it, own in vars(home).items()
        ]
        if issubclass(cls, enum.Enum):
            constants = [(f"{written}.{it}", it, own) for it, own in cls.__members__.items()]
        constants = [it for it in constants if type(it[2]) is cls and not it[1].startswith("_")]
        for template, name, value in constants[:MAX_CONSTANTS]:
            if names.is_identifier(name):
                self.table.add(Operation(name, template, [], shape, kind="constant", value=value))
        if _can_construct(cls) and (made := self._call("", cls, cls, 0)):
            made.name, made.kind, made.callee = cls.__name__, "constructor", written
            made.role = role if self._runs_code(cls) else "maker"
            self.table.add(made)
        for name, raw in vars(cls).items():
            if isinstance(raw, classmethod | staticmethod) and not name.startswith("__"):
                made = self._call(name, getattr(cls, name), cls, 0)
                if role == "target" or (made and made.result == shape and made.is_public):
                    number = self._add_function(name, getattr(cls, name), f"{written}.{name}", cls)
                    if number is not None:
                        self.table.operations[number].role = role

    def _runs_code(self, cls: type) -> bool:
        starts = ("__new__", "__init__", "__post_init__")
        return any(self._seen.source_of(None, name, it) for it in cls.__mro__ for name in starts)

    def _add_methods(self, cls: type) -> None:
        """Its own, and those that it inherits from the project's other modules."""
        seen = set()
        for owner in (it for it in cls.__mro__ if self.build.is_own(it.__module__)):
            for name, raw in vars(owner).items():
                is_inherited = owner is not cls
                is_elsewhere = owner.__module__ != cls.__module__ and not _is_private(name)
                if (
                    name not in seen
                    and (is_elsewhere or not is_inherited)
                    and names.is_identifier(name)
                ):
                    with _UNLESS_UNREADABLE:
                        self._add_member(cls, owner, name, raw)
                seen.add(name)

    def _add_member(self, cls: type, owner: type, name: str, raw: Any) -> None:
        first, mangled = len(self.table.operations), f"_{owner.__name__.lstrip('_')}__"
        if isinstance(raw, property | functools.cached_property):
            self._add_property(cls, owner, name, raw)
        elif not callable(raw) or isinstance(raw, type | staticmethod):
            return
        elif name == "__call__":
            self._add_function("call", raw, "$0", owner, has_receiver=True)
        elif name.startswith("__") and name.strip("_") in OPERATORS:
            self._add_operator(owner, name, raw)
        elif not name.startswith(("__", mangled)) and self._seen.source_of(raw, name, owner):
            self._add_function(name, raw, f"$0.{name}", owner, has_receiver=True)
        for made in self.table.operations[first:]:
            made.parameters[0] = Parameter("self", shapes.of_class(cls), "hole")

    def _add_operator(self, owner: type, name: str, raw: Any) -> None:
        made, (template, result) = self._call(name, raw, owner, 1), OPERATORS[name.strip("_")]
        count = sum(f"${it}" in template for it in range(1, 3))
        if made is None or not self._seen.source_of(raw, name, owner):
            return
        given = [*made.parameters, *holes(ANY, ANY)][:count]
        made.parameters = [Parameter("self", shapes.of_class(owner), "hole")]
        made.parameters += [
            Parameter(it.name, it.shape, "hole", False, it.is_typed) for it in given
        ]
        made.name, made.template, made.has_receiver = name.strip("_"), template, True
        is_opaque = template.startswith(("list(", "«")) or made.result == VOID
        made.result = result or (UNKNOWN if is_opaque else made.result)
        made.form = "statement" if result == VOID or "$r" in template else "expression"
        self._add(made)

    def _add_property(self, cls: type, owner: type, name: str, raw: Any) -> None:
        receiver = Parameter("self", shapes.of_class(cls), "hole")
        getter = raw.fget if isinstance(raw, property) else raw.func
        if getter and (made := self._call(name, getter, owner, 1)):
            made.template, made.parameters, made.has_receiver = f"$0.{name}", [receiver], True
            made.result = UNKNOWN if made.result == VOID else made.result
            self._add(made)
        setter = getattr(raw, "fset", None)
        if setter and (made := self._call(name, setter, owner, 1)) and made.parameters:
            value = Parameter(
                name, made.parameters[0].shape, "hole", False, made.parameters[0].is_typed
            )
            made.name, made.template, made.form = f"set_{name}", f"$0.{name} = $1", "statement"
            made.parameters, made.has_receiver, made.result = [receiver, value], True, VOID
            self.table.add(made)

    def _complete(self, shape: Shape) -> None:
        table = self.table
        for maker in recipes.makers(shape):
            table.add(maker)
        if shape.kind == "class" and table.depth <= MAX_DEPTH:
            self._complete_class(shape.cls)
        elif shape.kind == "mock":
            table.add(stand_in(self._seen, shape, shape.fields))
        elif shape.kind == "type":
            found = (
                [shape.cls, *self._seen.subclasses(shape.cls)]
                if shape.cls
                else [int, str, *self._seen.classes]
            )
            for cls in filter(reference, found[:MAX_SUBCLASSES]):
                table.add(Operation(cls.__name__, reference(cls) or "", [], shape, kind="constant"))
        elif shape == _RETURNED_FUNCTION:
            for taken in ((), (ANY,), (ANY, ANY), (Shape("callable", (ANY,)),)):
                given = [*holes(shape), *(Parameter("", it, is_typed=False) for it in taken)]
                call = Operation("call", "$c", given, UNKNOWN, "target", "method", callee="$0")
                call.has_receiver, call.runs = True, (" ".join(it.kind for it in taken), "")
                self._add(call)
        shown = [*recipes.inspectors(shape), *inspectors(self._seen, self.table, shape)][
            :MAX_INSPECTORS
        ]
        table.inspectors[shape] = [self._find_or_add(it) for it in shown]

    def _complete_class(self, cls: type) -> None:
        for it in [
            *recipes.subclasses_with_recipes(cls),
            *map(shapes.of_class, self._seen.subclasses(cls)),
        ]:
            self.table.intern(it)
        for maker in recipes.matches(self.module) if cls is re.Match else ():
            self.table.add(maker)
        if recipes.has_recipe(cls):
            return
        is_own = self.build.is_own(cls.__module__)
        if is_own or issubclass(cls, enum.Enum | BaseException):
            self._add_makers(cls, "maker")
        if is_own and _can_construct(cls):
            self._add_modifiers(cls)
        is_subject = cls.__module__ == self.source.module and _can_construct(cls)
        is_value = issubclass(cls, enum.Enum | BaseException | tuple) or hasattr(
            cls, "__dataclass_fields__"
        )
        fields = used_members(self._seen, cls)
        is_collaborator = any(it.use for it in fields) or not (is_own and _can_construct(cls))
        has_logic = cls.__module__ == self.source.module and self._seen.subclasses(cls)
        if is_collaborator and not (is_subject or is_value or has_logic) and reference(cls):
            self.table.add(stand_in(self._seen, Shape("mock", cls=cls), fields))

    def _add_modifiers(self, cls: type) -> None:
        """The assignments and the methods that bring an argument into another state."""
        for write in assignments(self._seen, cls):
            self.table.add(write)
        commands = changing_methods(self._seen, cls) if cls.__module__ != self.source.module else []
        for name, raw in commands[:MAX_MODIFIERS]:
            number = self._add_function(name, raw, f"$0.{name}", cls, has_receiver=True)
            if number is not None:
                self.table.operations[number].role = "modifier"

    def _find_or_add(self, inspector: Operation) -> int:
        known = (number for number, it in enumerate(self.table.operations) if it is inspector)
        number = next(known, None)
        return self._add(inspector) if number is None else number


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _returns_value(node: ast.AST) -> bool:
    return isinstance(node, ast.Return) and node.value is not None


def _is_context_manager(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return bool(code and code.co_filename.endswith("contextlib.py"))


def _can_construct(cls: type) -> bool:
    is_interface = inspect.isabstract(cls) or vars(cls).get("_is_protocol", False)
    return not (is_interface or issubclass(cls, enum.Enum) or hasattr(cls, "__required_keys__"))
