"""`doctor` judges by trying a kernel, stock and with the import."""

import json
from importlib.metadata import distributions

import pytest

from numba_bootstrap._runtime.autoload import AUTOLOAD_SOURCE

from ..support import cache, installs
from ..support.programs import STATUS
from .test_doctor import doctor, torch
from .test_fix import run_fix
from .test_repairs import home


def report(python, **machine):
    return json.loads(python.cli("doctor", "--json", **machine).stdout)


def passes(document):
    return {trial["with_import"]: trial["launched"] for trial in document["trials"]}


def numba_0_64():
    """A release that needs no repair of its own."""
    return cache.wheels("numba==0.64.0", "llvmlite==0.46.0", "numpy==2.3.5")


def test_it_works_as_it_is(no_toolkit, gpu, log, tmp_path):
    machine = {"path": [numba_0_64(), torch(tmp_path, "12.4")], **home("13.0"), **gpu()}
    machine["LD_LIBRARY_PATH"] += f":{machine['CUDA_HOME']}/lib64"  # for NVRTC's builtins
    output = doctor(no_toolkit, 0, "Usable: A kernel was launched", "It works as it is", **machine)
    assert "Fix:" not in output and "Repair:" not in output
    assert log.read_text().count("cuLaunchKernel") == 2
    document = report(no_toolkit, **machine)
    assert (document["verdict"], passes(document)) == ("works", {True: True, False: True})


@pytest.mark.parametrize("command", ["doctor", "fix"])
def test_a_fresh_numba_cuda_needs_the_import(numba_cuda, gpu, command):
    result = numba_cuda.cli(command, **gpu())
    first = "\n".join(result.stdout.splitlines()[:4])
    expected = (
        "the import: without it",
        "with this NumPy",
        " import numba_bootstrap",
        "bootstrap enable",
    )
    assert result.returncode == 0 and all(text in first for text in expected), result.output


def test_the_json_has_both_trials_and_only_repairs_that_matter(numba_cuda, gpu):
    document = report(numba_cuda, **gpu())
    assert (document["verdict"], passes(document)) == ("needs-import", {True: True, False: False})
    listed = [finding["text"] for finding in document["findings"] if finding["code"] == "repair"]
    assert listed == [f"Repair: {document['repairs']['numpy-names']}"]
    assert "library-search" in document["repairs"]


def test_a_toolkit_that_lacks_only_cudadevrt_needs_the_import(no_toolkit, gpu):
    machine = {"path": [numba_0_64()], **home("12.4"), **gpu()}
    doctor(no_toolkit, 0, "It needs the import", "with a grid-wide barrier", **machine)


def test_a_trial_that_runs_out_of_time_gives_no_verdict(built_in, gpu, tmp_path):
    slow = "lambda event, names: event == 'import' and names[0] == 'llvmlite' and time.sleep(60)"
    (tmp_path / "sitecustomize.py").write_text(f"import sys, time; sys.addaudithook({slow})")
    result = built_in.cli("doctor", "--timeout", "3", path=[tmp_path], **gpu())
    assert result.stdout.startswith("Not known: Numba gave no answer within 3 s."), result.output
    assert result.returncode == 1 and "fails even with" not in result.stdout


def test_autoload_is_on(numba_cuda, gpu, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AUTOLOAD_SOURCE)
    doctor(numba_cuda, 0, "Autoload is on", path=[tmp_path], **gpu())


def test_a_driver_that_refuses_a_context_is_not_usable(built_in, gpu):
    expected = ("Not usable", "open a context", "exclusive mode")
    doctor(built_in, 1, *expected, **gpu(context=46))


def test_the_two_trials_do_not_keep_each_other_from_an_exclusive_gpu(built_in, gpu):
    assert report(built_in, **gpu(context=-1))["usable"]


def test_with_no_launch_it_does_not_say_usable(built_in, gpu):
    output = built_in.cli("doctor", "--driver=580", "--gpu=T4").stdout
    assert output.startswith("Probably usable")
    assert built_in.booted("print(numba_bootstrap.status())", **gpu()).stdout.startswith("Probably")


def test_a_kernel_that_runs_overrules_the_tables(built_in, gpu, tmp_path):
    wrong = (
        "from numba_bootstrap._cuda.discovery import facts; facts.Facts.unfit = lambda *_: 'is bad'"
    )
    main = "from numba_bootstrap.__main__ import main; main(['doctor'])"
    output = built_in.stock(f"{wrong}\n{main}", **gpu()).stdout
    assert output.startswith("Usable") and "is bad. A kernel ran all the same." in output


@pytest.mark.parametrize(
    "package, file, content",
    [
        ("llvmlite", "ir/builder.py", "def ("),
        pytest.param("numba", "cuda/printimpl.py", None, marks=pytest.mark.full),
        pytest.param("numpy", "lib/_version.py", "", marks=pytest.mark.full),
    ],
)  # fmt: skip
def test_a_damaged_package_is_named_and_reinstalled(package, file, content, gpu, tmp_path):
    python, machine = installs.NO_TOOLKIT.fresh(tmp_path / "env"), {**gpu(), **home("12.4")}
    (python.site / package / file).unlink()  # it is a hard link to the installer's cache
    if content is not None:
        (python.site / package / file).write_text(content)
    (version,) = (d.version for d in distributions(name=package, path=[str(python.site)]))
    expected = (f"files of {package} {version} are damaged", file)
    doctor(python, 1, *expected, **machine)
    assert f"--force-reinstall --no-deps {package}=={version}" in run_fix(python, **machine)


def test_a_failure_with_no_known_cause_names_the_step_and_the_package(built_in, gpu, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import llvmlite.ir; llvmlite.ir.IRBuilder.fdiv = 0")
    expected = "A small kernel fails to compile, link and load, in numba 0.68"
    assert "reinstall" not in doctor(built_in, 1, expected, path=[tmp_path], **gpu())


@pytest.mark.parametrize("package, usable", [("numpy==2.3.5", False), ("llvmlite==0.43.0", False), ("numpy==2.0.2", True)])  # fmt: skip
def test_status_goes_by_metadata(old_built_in, gpu, package, usable):
    machine = {"path": [cache.wheels(package)], **gpu()}
    assert (old_built_in.stock("import numba", **machine).returncode == 0) == usable
    assert old_built_in.booted(STATUS, **machine).value["usable"] == usable


def test_a_switch_that_numba_cannot_read_disables_nothing(built_in, gpu):
    assert report(built_in, NUMBA_DISABLE_CUDA="false", **gpu())["usable"]


def test_a_bug_report_lists_the_packages_that_decide(numba_cuda):
    installed = {d.name.lower(): d.version for d in distributions(path=[str(numba_cuda.site)])}
    listed, markdown = report(numba_cuda)["packages"], numba_cuda.cli("doctor", "--markdown").stdout
    for name in ("numba", "numba-cuda", "numpy", "llvmlite", "cuda-bindings", "nvidia-nvvm"):
        assert listed[name] == installed[name] and f"  {name} {installed[name]}\n" in markdown
    assert "packaging" not in listed


def test_a_banner_from_nvml_is_not_the_drivers_version(built_in, gpu):
    document = built_in.booted(STATUS, **gpu(nvml=1)).value
    assert (document["driver"]["version"], len(document["gpus"])) == ("580.65", 1)


def test_a_time_out_in_nvml_is_not_blamed_on_the_driver(built_in, gpu):
    output = built_in.cli("doctor", "--timeout", "4", **gpu(nvml=-2)).stdout
    assert "NVML" in output and "driver does not start" not in output and "RTX 3050" in output


@pytest.mark.full
def test_the_toolkit_that_driver_470_is_offered_works(no_toolkit, gpu):
    machine = gpu(release="470.57", cc=(7, 5))
    doctor(no_toolkit, 1, "cudatoolkit>=11,<11.5", **machine)
    doctor(no_toolkit, 0, "Usable", CUDA_HOME=cache.conda("cudatoolkit>=11,<11.5"), **machine)
