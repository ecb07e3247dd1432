"""Fixtures for the end-to-end tests: `dist` drives the built tools, `backend` takes each back end.

Run them with `ctest -L e2e`, or with `pytest test/e2e [--build-dir=DIR] [--slow]`.
"""

import os
from pathlib import Path

import pytest
from harness import BACKENDS, ROOT, Dist

ALL_SKIPPED = 77  # ctest's SKIP_RETURN_CODE
collect_ignore = ["frameworks"]  # these need PyTorch, so they run only when named


def pytest_addoption(parser):
    parser.addoption("--build-dir", type=Path, default=ROOT / "build")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--only-on", choices=BACKENDS, help="keep only the tests of one back end")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes minutes or many GiB; needs --slow")


def pytest_collection_modifyitems(config, items):
    def backends(item):
        values = item.callspec.params.values() if hasattr(item, "callspec") else []
        return [value for value in values if isinstance(value, str)]

    if wanted := config.getoption("--only-on"):
        items[:] = [item for item in items if wanted in backends(item)]


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("slow: run with --slow")


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and "skipped" in reporter.stats and "passed" not in reporter.stats:
        session.exitstatus = ALL_SKIPPED


@pytest.fixture(scope="session")
def build_dir(request):
    """The tests use its toolkit's ptxas and libdevice, wherever that was found."""
    build = request.config.getoption("--build-dir").resolve()
    nvcc = Path(Dist(build, None).setting("DIST_NVCC"))
    if nvcc.is_absolute():
        os.environ["PATH"] += f"{os.pathsep}{nvcc.resolve().parent}"
        os.environ.setdefault("CUDA_HOME", str(nvcc.resolve().parents[1]))
    return build


@pytest.fixture
def dist(build_dir, tmp_path):
    """The tools, working in this test's `tmp_path`. Ends any job that the test leaves running."""
    tools = Dist(build_dir, tmp_path)
    yield tools
    tools.end_jobs()


@pytest.fixture(params=BACKENDS)
def backend(request):
    """Runs the test once for each back end; `dist` skips it where that one cannot run."""
    return request.param
