"""Turns the catalog's plans into functions. The controller writes tests from the same plans.

In a template, `$0` is an input, `$s0` an input as a text, `$c` the plan's call, `$*` all the
inputs, and `$r` the variable of the result. A name is a placeholder, as `names` has it.
"""

import functools
import pathlib
import re
import textwrap
from collections.abc import AsyncIterable, Callable, Iterable, Iterator
from typing import Any

from testsmith_agent import names
from testsmith_agent.run import tracing
from testsmith_agent.run.stand_ins import Script, StandIn

Plan = dict[str, Any]
Member = Callable[..., Any]

OMITTED, THROWS = object(), object()
_HOLE = re.compile(r"\$(s?)(\d+)")
MAX_RANGE = 5000


class Unlinked(Exception):
    """This build lacks something that a test names."""


def _counted(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        tracing.step()
        yield item


def _range(*limits: int) -> range:
    made = range(*limits)
    if made[MAX_RANGE:]:
        tracing.exhaust()
    return made


def _positional(*values: Any) -> Iterator[Any]:
    """After an omitted argument, no other can be passed by position."""
    for value in values:
        if value is OMITTED:
            return
        yield value


def _given(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in pairs if value is not OMITTED}


async def _collect(items: AsyncIterable[Any]) -> list[Any]:
    return [item async for item in items]


async def _enter(manager: Any) -> Any:
    async with manager as value:
        return value


class Linker:
    def __init__(self, folder: str) -> None:
        self._scope: dict[str, Any] = {
            "list": lambda items: list(_counted(items)),
            "range": _range,
            "OMITTED": OMITTED,
            "positional": _positional,
            "given": _given,
        }
        # What a suite defines for itself, or gets from pytest.
        self._own = {"tmp_path": pathlib.Path(folder), "collect": _collect, "enter": _enter}

    def link(self, plan: Plan) -> Member:
        try:
            return self._stand_in(plan) if plan["form"] == "mock" else self._compile(plan)
        except Unlinked as error:
            return functools.partial(_fail, str(error))

    def _bind(self, found: re.Match[str]) -> str:
        value = names.find((found[1], found[2])) if found[1] else self._own[found[2]]
        if value is None:
            raise Unlinked(f"NoSuchName: {found[1]}.{found[2]}")
        self._scope[f"n{len(self._scope)}"] = value
        return f"n{len(self._scope) - 1}"

    def _evaluate(self, template: str) -> Any:
        return eval(names.PLACEHOLDER.sub(self._bind, template), self._scope)

    def _compile(self, plan: Plan) -> Member:
        parameters, form = plan["parameters"], plan["form"]
        signature = ", ".join(f"a{at}" for at in range(len(parameters)))
        if form == "record":
            pairs = "".join(f"({it['name']!r}, a{at})," for at, it in enumerate(parameters))
            return self._evaluate(f"lambda {signature}: given(({pairs}))")  # type: ignore[no-any-return]
        code = plan["template"].replace("$c", f"{plan['callee']}({_arguments(parameters)})")
        if form == "elements":
            is_mapping = plan["name"] == "dict"
            signature = "*all"
            code = "dict(all)" if is_mapping else code.replace("($*)", "all").replace("$*", "*all")
        code = _HOLE.sub(lambda it: f"str(a{it[2]})" if it[1] else f"a{it[2]}", code)
        code = names.PLACEHOLDER.sub(self._bind, code).replace("$r", "result")
        code = (
            f"result = {code}" if form in ("expression", "elements") else f"result = None\n{code}"
        )
        source = f"def member({signature}):\n{textwrap.indent(code, ' ')}\n return result"
        exec(compile(source, __file__, "exec"), self._scope)  # noqa: S102
        return self._scope.pop("member")  # type: ignore[no-any-return]

    def _stand_in(self, plan: Plan) -> Member:
        spec = self._evaluate(plan["callee"]) if plan["callee"] else None
        failure = self._evaluate(plan["template"]) if plan["template"] else None
        commands, awaited = frozenset(plan["commands"]), frozenset(plan["awaited"])

        def make(*inputs: Any) -> StandIn:
            script = Script(spec, commands, awaited)
            made = StandIn(script)
            for parameter, value in zip(plan["parameters"], inputs):
                if parameter["passing"] == "attribute":
                    vars(made).update({} if value is OMITTED else {parameter["name"]: value})
                elif value is THROWS and failure:
                    script.failures[parameter["name"]] = failure
                elif value is not OMITTED:
                    script.answers[parameter["name"]] = value
            return made

        return make


def _fail(message: str, *_: object) -> None:
    raise Unlinked(message)


def _arguments(parameters: list[dict[str, Any]]) -> str:
    """The arguments of a plan's call, from inputs that may be omitted."""
    plain, optional, keywords, pairs = [], [], [], []
    for at, it in enumerate(parameters):
        match it["passing"], it["is_optional"]:
            case "position", False:
                plain.append(f"a{at}")
            case "position", True:
                optional.append(f"a{at}")
            case "star", _:
                optional.append(f"*(() if a{at} is OMITTED else a{at})")
            case "keyword", False:
                keywords.append(f"{it['name']}=a{at}")
            case "keyword", True:
                pairs.append(f"({it['name']!r}, a{at}),")
            case "stars", _:
                keywords.append(f"**({{}} if a{at} is OMITTED else a{at})")
    plain += [f"*positional({', '.join(optional)})"] * bool(optional)
    keywords += [f"**given(({''.join(pairs)}))"] * bool(pairs)
    return ", ".join(plain + keywords)
