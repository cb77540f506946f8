"""The steps of a measurement. Each takes a JSON file's fields, and writes `result.json`."""

import ast
import json
import os
import sys
import tokenize
from typing import Any

import coverage

from testsmith_agent.measure.verdicts import run_pytest


def _recorder(source: str) -> coverage.Coverage:
    return coverage.Coverage(branch=True, include=[source], config_file=False)


def _report(recorder: coverage.Coverage, source: str) -> dict[str, Any]:
    recorder.json_report([source], outfile="coverage.json")
    with open("coverage.json", encoding="utf-8") as file:
        report: dict[str, Any] = json.load(file)
    return report


def features(source: str) -> dict[str, int]:
    recorder = _recorder(source)
    recorder.get_data().add_arcs({source: []})
    totals = _report(recorder, source)["totals"]
    with tokenize.open(source) as file:
        nodes = list(ast.walk(ast.parse(file.read())))
    imported = {name.name for it in nodes if isinstance(it, ast.Import) for name in it.names}
    imported |= {
        "." * it.level + (it.module or "") for it in nodes if isinstance(it, ast.ImportFrom)
    }
    functions = sum(isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef) for it in nodes)
    return {
        "lines": totals["num_statements"],
        "branches": totals["num_branches"],
        "complexity": functions + totals["num_branches"] // 2,
        "dependencies": sum(it.split(".")[0] not in sys.stdlib_module_names for it in imported),
    }


def run(source: str, module: str, excluded: list[str], is_recorded: bool) -> dict[str, str]:
    if not is_recorded:
        return run_pytest(module, excluded)
    recorder = _recorder(source)
    with recorder.collect():
        verdicts = run_pytest(module, excluded)
    recorder.get_data().add_arcs({source: []})
    _report(recorder, source)
    return verdicts


def mutate(**settings: Any) -> dict[str, int]:
    from testsmith_agent.measure.mutation import score

    return score(**settings)


def main(request: str) -> None:
    with open(request, encoding="utf-8") as file:
        fields = json.load(file)
    sys.path[:0] = fields.pop("roots")
    result = globals()[fields.pop("do")](**fields)
    with open("result.json", "w", encoding="utf-8") as file:
        json.dump(result, file)
    # A thread that a test has left behind would keep the process alive.
    sys.stdout.flush()
    os._exit(0)
