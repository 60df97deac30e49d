from numba_bootstrap._explain.cases import find_cases
from numba_bootstrap._explain.catalogue import FAULTS

from .. import logs


def test_every_declared_text_is_found():
    frames = ("numba/cuda/cudadrv/driver.py f", "numba/core/typing/templates.py f")
    for fault in FAULTS.values():
        for error in fault.errors:
            text = error.replace("...", "7")
            # Some texts count only below Numba's frames, and some only below none.
            found = [*find_cases([logs.traceback(text, *frames)]), *find_cases([text])]
            assert fault.code in [case.fault.code for case in found], error


def test_an_error_that_the_import_has_restated_is_read_in_its_words():
    first = logs.at_launch("[200] Call to cuModuleLoadDataEx results in CUDA_ERROR_INVALID_IMAGE")
    ours = logs.traceback(
        "NvvmSupportError: nvJitLink 13.0 writes code that driver 570.86 (CUDA 12.8) cannot load.\n"
        "  Fix:    python -m pip install 'nvidia-nvjitlink-cu12==12.8.*'",
        *["numba/cuda/dispatcher.py compile"] * 20,
    )
    chain = "\nThe above exception was the direct cause of the following exception:\n\n"
    (case,) = find_cases([first + chain + ours.partition("\n")[2]])
    assert (case.fault.code, case.packages) == ("nvjitlink-too-new", ("nvidia-nvjitlink-cu12",))
    assert "kernel-cache" in [case.fault.code for case in find_cases([first + ours])]


def test_the_package_that_has_asked_for_a_missing_driver_is_named():
    frames = ("numba_cuda_mlir/a.py compile", "cuda/core/a.py f", "cuda/pathfinder/a.py load")
    (case,) = find_cases([logs.traceback("RuntimeError: Failed to dlopen libcuda.so.1", *frames)])
    assert case.packages == ("cuda-core",)


def test_bindings_that_are_newer_than_the_driver_are_named_for_a_refused_image():
    error = logs.traceback("RuntimeError: Failed to load CUDA library from binary data: invalid")
    warning = "UserWarning: cuda-bindings was built for CUDA major version 13\n"
    assert [case.packages for case in find_cases([warning + error])] == [("cuda-bindings",)]
    assert [case.packages for case in find_cases([error])] == [()]
