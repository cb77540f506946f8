"""Runs the suite in the folder `tests`, and gives each test's verdict."""

import sys

import pytest

# What Python says when the kernel's sandbox refuses a call.
_REFUSALS = ("Permission denied", "Operation not permitted", "Network is unreachable")


class _Verdicts:
    def __init__(self, excluded: list[str]) -> None:
        self._excluded = set(excluded)
        self.by_test: dict[str, str] = {}

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [it for it in items if it.nodeid not in self._excluded]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.by_test[report.nodeid] = "Failed"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A test that fails as it is marked to has passed."""
        if report.failed:
            is_refused = any(it in report.longreprtext for it in _REFUSALS)
            self.by_test[report.nodeid] = "Refused" if is_refused else "Failed"
        elif report.when == "call" and (report.passed or hasattr(report, "wasxfail")):
            self.by_test[report.nodeid] = "Passed"


def run_pytest(module: str, excluded: list[str], *options: str) -> dict[str, str]:
    # pytest may have imported the subject's package for itself.
    package = module.partition(".")[0]
    for name in [it for it in sys.modules if it.partition(".")[0] == package]:
        del sys.modules[name]
    verdicts = _Verdicts(excluded)
    plain = ["-q", "--tb=line", "--assert=plain", "-p", "no:cacheprovider", "--rootdir=."]
    pytest.main([*plain, "--continue-on-collection-errors", *options, "tests"], [verdicts])
    return verdicts.by_test
