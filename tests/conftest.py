"""Rules and fixtures for the whole suite."""

import ctypes
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parent.parent
DESELECTED = pytest.StashKey[Counter]()

# The same examples on every run, and no time limits, since a first call may compile a kernel.
settings.register_profile("repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("repeatable")


def pytest_sessionstart():
    # Wine starts its desktop in the first process that needs one. A test's child would hand the desktop its output
    # pipe, and the test would wait forever for that to close.
    if sys.platform == "win32":
        ctypes.windll.user32.GetDesktopWindow()


def _fail_if_skipped(report):
    # A skip would hide a missing dependency behind a green run. Expected failures are reported as skips too.
    if report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def pytest_collection_modifyitems(config, items):
    reasons = {item: mark.kwargs["reason"] for item in items if (mark := item.get_closest_marker("linux_only"))}
    if sys.platform == "win32":
        config.stash[DESELECTED] = Counter(reasons.values())
        config.hook.pytest_deselected(items=list(reasons))
        items[:] = [item for item in items if item not in reasons]


def pytest_terminal_summary(terminalreporter, config):
    for reason, count in config.stash.get(DESELECTED, {}).items():
        terminalreporter.line(f"Deselected {count}: {reason}")


@pytest.fixture(scope="session")
def built_zips(tmp_path_factory) -> dict[str, Path]:
    """Return the paths of this platform's "full" zip and of the "portable" one, built from the working tree."""
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, ROOT / "scripts" / "build.py", "--output", folder, "host", "portable"]
    full, portable = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return {"full": Path(full), "portable": Path(portable)}
