"""For a library's tests: `@pytest.mark.needs_gpu`, `--require-gpu` and `--compile-for`.

It is active only where it is asked for, with `-p numba_bootstrap.pytest_plugin` or in
`pytest_plugins`.
"""

from __future__ import annotations

import functools

import pytest

import numba_bootstrap

from ._backends import distributions
from ._cuda.discovery import declared
from ._rocm import architectures

_SHOWN = (*distributions(), "llvmlite", "numpy", "torch")


@functools.lru_cache(maxsize=None)
def _probed() -> numba_bootstrap.Report:
    return numba_bootstrap.status(probe=True)


def _is_required(config: pytest.Config) -> bool:
    return bool(config.getoption("require_gpu"))


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "fail, in place of skipping, where Numba cannot launch a kernel"
    parser.getgroup("numba-bootstrap").addoption("--require-gpu", action="store_true", help=about)
    about = "the values of the fixture `gpu_to_compile_for` (default: T4,H100)"
    parser.getgroup("numba-bootstrap").addoption(
        "--compile-for", action="append", metavar="GPUS", help=about
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "needs_gpu: skip where Numba cannot launch a kernel")


def _names(listed: str) -> list[str]:
    """The GPUs of a list, each of which is AMD's or NVIDIA's."""
    return [architectures.named(i) or declared.gpus(i)[0].name for i in declared.items(listed)]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Run a test with the fixture `gpu_to_compile_for` once for each GPU of --compile-for."""
    if "gpu_to_compile_for" in metafunc.fixturenames:
        listed = metafunc.config.getoption("compile_for") or ["T4,H100"]
        try:
            names = [name for text in listed for name in _names(text)]
        except ValueError as error:
            pytest.fail(f"--compile-for: {error}", pytrace=False)
        metafunc.parametrize("gpu_to_compile_for", list(dict.fromkeys(names)))


def pytest_report_header(config: pytest.Config) -> list[str]:
    """The verdict and the versions. Until a test needs it, no kernel is tried."""
    report = _probed() if _is_required(config) else numba_bootstrap.status()
    facts = report.to_dict()
    versions = {name: facts["packages"].get(name) for name in _SHOWN}
    versions["libNVVM"] = facts["libraries"].get("nvvm", {}).get("version")
    versions["driver"] = (facts["driver"] or {}).get("version")
    known = [f"{name} {version}" for name, version in versions.items() if version]
    lines = [f"numba-bootstrap {facts['version']}: {str(report).splitlines()[0]}"]
    return [*lines, f"  {', '.join(known)}"] if known else lines


def pytest_runtest_setup(item: pytest.Item) -> None:
    """Skip or fail a marked test, before its fixtures are made."""
    if item.get_closest_marker("needs_gpu") and not _probed().usable:
        if _is_required(item.config):
            pytest.fail(f"--require-gpu: {_probed().reason}", pytrace=False)
        pytest.skip(_probed().reason)


def pytest_sessionfinish(session: pytest.Session) -> None:
    """A run that requires a GPU fails without one, even if no marked test has failed."""
    has_passed = session.exitstatus == pytest.ExitCode.OK
    if has_passed and _is_required(session.config) and not _probed().usable:
        pytest.exit(f"--require-gpu: {_probed().reason}", pytest.ExitCode.TESTS_FAILED)
