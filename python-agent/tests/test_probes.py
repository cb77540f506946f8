"""Goals are counted, and covered, as coverage.py has them."""

import json
import textwrap

import coverage
import pytest

from testsmith_agent.code.probes import add_probes
from testsmith_agent.code.source import Source
from testsmith_agent.run import tracing

BODIES = [
    "if x > 1 and x != 3:\n    return 1\nelif not x:\n    return 2\nreturn 3",
    "if 0 < x < 3:\n    x += 1\nelse:\n    x -= 1\nreturn x",
    "for it in range(x):\n    if it == 2:\n        break\nelse:\n    return 0\nreturn 1",
    "while x:\n    x -= 1\n    if x == 2:\n        continue\n    x //= 2\nreturn x",
    "while True:\n    if x < 0:\n        return x\n    x -= 1",
    "try:\n    y = 1 // x\nexcept ZeroDivisionError:\n    y = 0\nfinally:\n    x = 1\nreturn y",
    "match x:\n    case 0:\n        return 1\n    case int() if x > 2:\n        return 2\nreturn 3",
    "match x:\n    case 1 | 2:\n        return 1\n    case _:\n        return 2",
    "return [it for it in range(x) if it] if x else None",
    "if x == 1:  # pragma: no cover\n    return 1\nreturn 2",
    "if x in (1, 2): return 1\nreturn 2",
    "def inner():\n    if x:\n        return 1\n    return 2\nreturn inner()",
]


def ours(path, value):
    source = Source("sample", str(path))
    layout = add_probes(source, 0)
    tracing.install()
    tracing.reserve(layout.end)
    tracing.begin(tracing.UNLIMITED)
    scope = {}
    exec(compile(source.tree, path, "exec"), scope)  # noqa: S102
    result, hits = scope["f"](value), set(tracing.numbers_in(tracing.hits()))
    branches = [it for it in layout.goals if it["kind"] == "branch"]
    return result, sum(bool(hits & set(it["probes"])) for it in branches), len(branches)


def theirs(path, value):
    recorder = coverage.Coverage(None, branch=True, include=[str(path)], config_file=False)
    scope = {"__name__": "sample", "__file__": str(path)}
    with recorder.collect():
        exec(compile(path.read_text(), path, "exec"), scope)  # noqa: S102
        result = scope["f"](value)
    recorder.json_report(outfile=str(path.with_suffix(".json")))
    totals = json.loads(path.with_suffix(".json").read_text())["totals"]
    return result, totals["covered_branches"], totals["num_branches"]


@pytest.mark.parametrize("value", [0, 1, 4])
@pytest.mark.parametrize("body", BODIES)
def test_result_and_branches_agree(tmp_path, body, value):
    path = tmp_path / "sample.py"
    path.write_text(f"def f(x):\n{textwrap.indent(body, '    ')}\n")

    assert ours(path, value) == theirs(path, value)
