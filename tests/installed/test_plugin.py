"""The pytest plugin, and the example of a library that uses it."""

import shutil

import pytest

from ..support import cache
from ..support.programs import on_target
from .test_compile_for import TARGETS

PLUGIN = ("-p", "numba_bootstrap.pytest_plugin")
TESTS = """
import pytest

def test_plain():
    pass

@pytest.mark.needs_gpu
@pytest.mark.parametrize("turn", range(3))
def test_marked(turn):
    pass
"""


def with_pytest():
    return [cache.wheels("pytest", "pluggy", "iniconfig", "pygments")]


@pytest.fixture
def run(built_in, tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)

    def run(*arguments, **machine):
        options = ["-m", "pytest", "-rs", "-p", "no:cacheprovider", *arguments]
        return built_in.call(*options, cwd=tmp_path, path=with_pytest(), **machine)

    return run


def test_it_does_nothing_unless_it_is_asked_for(run, tmp_path):
    assert "4 passed" in run().stdout and run("--require-gpu").returncode == 4
    (tmp_path / "conftest.py").write_text(f"pytest_plugins = [{PLUGIN[1]!r}]")
    assert "1 passed, 3 skipped" in run("--strict-markers").stdout


def test_it_probes_once_and_only_if_a_test_needs_it(run, gpu, log):
    result = run(*PLUGIN, "-k", "plain", **gpu())
    assert "Probably usable" in result.stdout and "libNVVM 12.9, driver 580.65" in result.stdout
    assert "cuLaunchKernel" not in log.read_text()
    assert "1 passed" in run(*PLUGIN, "-k", "marked and 0", **gpu()).stdout
    once = log.read_text().count("cuLaunchKernel")
    result = run(*PLUGIN, "--require-gpu", **gpu())
    assert "A kernel was launched" in result.stdout and "4 passed" in result.stdout
    assert log.read_text().count("cuLaunchKernel") == 2 * once > 0


def test_a_skip_has_the_reason_that_only_a_trial_shows(run, gpu):
    result = run(*PLUGIN, **gpu(context=46))
    assert result.returncode == 0 and "refuses a context" in result.stdout.partition("SKIPPED")[2]


@pytest.mark.parametrize("chosen", ["marked", "plain"])
def test_a_runner_that_has_lost_its_gpu_cannot_pass(run, chosen):
    result = run(*PLUGIN, "--require-gpu", "-k", chosen)
    assert result.returncode == 1 and "--require-gpu: No NVIDIA GPU" in result.output


def test_the_example_library_falls_back_to_the_cpu(run):
    result = run(cache.REPO / "examples/library")
    assert result.returncode == 0 and "3 passed, 1 skipped" in result.stdout, result.output


@pytest.mark.parametrize("target", TARGETS)
def test_a_misspelt_function_fails_the_examples_tests_with_no_gpu(target, tmp_path):
    shutil.copytree(cache.REPO / "examples/library", tmp_path / "library")
    (file,) = tmp_path.rglob("_gpu.py")
    file.write_text(on_target(file.read_text(), target))
    options = ["-m", "pytest", "--compile-for", "B200", "--compile-for", "A100, B200"]
    python, machine = TARGETS[target].get(), {"cwd": tmp_path / "library", "path": with_pytest()}
    assert "3 passed, 1 skipped" in python.call(*options, **machine).stdout
    file.write_text(file.read_text().replace("math.sqrt", "math.sqroot"))
    result = python.call(*options, **machine)
    assert "2 failed, 1 passed" in result.stdout and "sqroot" in result.stdout


def test_an_unknown_gpu_to_compile_for_is_named(run):
    result = run(cache.REPO / "examples/library", "--compile-for", "Voodoo")
    assert (
        result.returncode == 2 and "--compile-for:" in result.stdout and "Voodoo" in result.stdout
    )
