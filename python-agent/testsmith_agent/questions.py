"""Answers the questions that planning a run asks of an interpreter. No subject is imported."""

import compileall
import importlib.util
import json
import os
import sys
from typing import Any

from testsmith_agent.code.outline import outline


def _locate(name: str) -> list[str]:
    """The folders from which a top-level package or module is imported."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = spec.submodule_search_locations or [spec.origin or ""]
    return [os.path.dirname(it) for it in places if os.path.exists(it)]


def _describe(packages: list[str]) -> dict[str, Any]:
    # Workers may write nothing, so they would otherwise compile the agent at every start.
    compileall.compile_dir(os.path.dirname(__file__), quiet=2)
    return {
        "executable": sys.executable,
        "version": list(sys.version_info[:2]),
        "path": [it for it in sys.path if os.path.exists(it)],
        "has_pytest": bool(_locate("pytest")),
        "roots": {name: _locate(name) for name in packages},
    }


def answer() -> None:
    """Reads a question from standard input, and prints the answer on the last line."""
    question = json.loads(sys.stdin.buffer.read())
    if question["do"] == "describe":
        result = _describe(question["packages"])
    else:
        result = outline(question["modules"])
    print("\n" + json.dumps(result))
