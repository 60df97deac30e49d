"""Has each kernel of this process compiled, linked and assembled for another GPU as well."""

import contextlib
import functools
import importlib
import io
import os
import warnings

MARK = "For GPU"


class OtherGpuError(Exception):
    pass


def also_compile_for(gpu):
    import numba_bootstrap

    if "CENSUS_MLIR" in os.environ:
        owner = importlib.import_module("numba_cuda_mlir.descriptor").MLIRDispatcher
        methods = ("_compile_impl", "_compile_public")
    else:
        owner = importlib.import_module("numba.cuda.dispatcher").CUDADispatcher
        methods = ("compile",)
    busy = []

    def wrap(original):
        @functools.wraps(original)
        def compile_twice(kernel, *args, **kwargs):
            before = list(kernel.signatures)
            result = original(kernel, *args, **kwargs)
            for types in [] if busy else [t for t in kernel.signatures if t not in before]:
                busy.append(kernel)
                try:  # tests count warnings, and read what is printed
                    with warnings.catch_warnings(record=True), contextlib.redirect_stdout(
                        io.StringIO()
                    ):
                        numba_bootstrap.compile_for(kernel, types, gpu)
                except Exception as error:
                    raise OtherGpuError(f"{MARK} {gpu}: {type(error).__name__}: {error}") from error
                finally:
                    busy.clear()
            return result

        return compile_twice

    for method in methods:
        setattr(owner, method, wrap(getattr(owner, method)))
