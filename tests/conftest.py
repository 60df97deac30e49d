import os

import pytest

from .support import cache, installs, standins


def pytest_addoption(parser):
    parser.addoption(
        "--full", action="store_true", help="also run the slow tests, and the whole matrix"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """A bare `pytest` spreads the quick tier over the cores."""
    is_bare = not config.option.file_or_dir and not hasattr(config, "workerinput")
    if is_bare and getattr(config.option, "numprocesses", 0) is None:
        config.option.numprocesses, config.option.dist = "auto", "worksteal"


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        slow = [item for item in items if "full" in item.keywords]
        items[:] = [item for item in items if item not in slow]
        config.hook.pytest_deselected(items=slow)


@pytest.hookimpl(wrapper=True)
def _skip_if_unavailable():
    """A missing tool skips a test. In CI, which installs them all, it fails it."""
    try:
        return (yield)
    except cache.Unavailable as reason:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(reason))


pytest_runtest_setup = pytest_runtest_call = _skip_if_unavailable


@pytest.fixture(scope="session")
def built_in():
    return installs.BUILT_IN.get()


@pytest.fixture(scope="session")
def old_built_in():
    return installs.OLD_BUILT_IN.get()


@pytest.fixture(scope="session")
def numba_cuda():
    return installs.NUMBA_CUDA.get()


@pytest.fixture(scope="session")
def no_toolkit():
    return installs.NO_TOOLKIT.get()


@pytest.fixture
def log(tmp_path):
    """Where the stand-ins write, given STANDIN_LOG."""
    path = tmp_path / "standin.log"
    path.touch()
    return path


@pytest.fixture
def gpu(tmp_path_factory, log):
    """Builds a stand-in driver, and gives the variables that put it on the loader's path."""

    def build(**description):
        folder = standins.driver(tmp_path_factory.mktemp("driver"), **description)
        return {"LD_LIBRARY_PATH": str(folder), "STANDIN_LOG": str(log)}

    return build
