"""Runs a suite against cosmic-ray's mutants of a module, each in a forked process."""

import importlib.machinery
import importlib.util
import json
import multiprocessing
import os
import random
import sys
import time
import tokenize
from collections.abc import Iterator, Sequence
from types import CodeType, ModuleType
from typing import Any

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

from testsmith_agent.measure.verdicts import run_pytest


class _Replacement(importlib.machinery.SourceFileLoader):
    """It also finds the one module that it loads."""

    text = ""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname != self.name:
            return None
        return importlib.util.spec_from_file_location(fullname, self.path, loader=self)

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.text, self.path, "exec", dont_inherit=True)


def _mutants(text: str) -> Iterator[tuple[Any, int, int]]:
    """Each has an operator, the number of its occurrence, and a line."""
    nodes = list(ast_nodes(get_ast(text)))
    for kind in map(plugins.get_operator, sorted(plugins.operator_names())):
        if not kind.arguments():
            operator = kind()
            starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
            yield from ((operator, number, it[0]) for number, it in enumerate(starts))


def _passes(replacement: _Replacement, excluded: list[str], seconds: float | None) -> bool:
    def child() -> None:
        sys.meta_path.insert(0, replacement)
        verdicts = run_pytest(replacement.name, excluded, "-x", "--tb=no", "--no-summary")
        os._exit(any(it != "Passed" for name, it in verdicts.items() if name not in excluded))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode == 0


def score(source: str, module: str, excluded: list[str], most: int) -> dict[str, int]:
    """Every suite meets the same sample. A mutant on a line that no test runs has survived."""
    with tokenize.open(source) as file:
        text = file.read()
    with open("coverage.json", encoding="utf-8") as report:
        (lines,) = json.load(report)["files"].values()
    replacement, started = _Replacement(module, source), time.monotonic()
    replacement.text = text
    if not _passes(replacement, excluded, None):
        sys.exit("the suite fails without a mutant")
    seconds = 2 + 3 * (time.monotonic() - started)
    every = list(_mutants(text))
    sample = random.Random(0).sample(every, min(most, len(every)))
    reached = [it for it in sample if it[2] not in lines["missing_lines"]]
    killed = 0
    for operator, number, _ in reached:
        replacement.text = mutate_code(text, operator, number)
        killed += not _passes(replacement, excluded, seconds)
    return {"killed": killed, "covered": len(reached), "total": len(sample)}
