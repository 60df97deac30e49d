"""Logs of each kind, with the code that `explain` must give, and some words of its answer."""

SITE = "/home/zoë/env/lib/python3.12/site-packages"


def traceback(error, *frames):
    """As Python prints it. Each frame is "FILE FUNCTION", below site-packages."""
    lines = ["Traceback (most recent call last):", '  File "train.py", line 9, in <module>']
    for file, function in map(str.split, frames):
        lines += [f'  File "{SITE}/{file}", line 120, in {function}', "    return call(*args)"]
    return "\n".join(["epoch 1: loss 0.52", *lines, error, ""])


def at_init(number, name):
    error = f"CudaAPIError: [{number}] Call to cuInit results in {name}"
    return traceback(
        f"numba.cuda.cudadrv.driver.{error}", "numba/cuda/cudadrv/driver.py ensure_initialized"
    )


def at_launch(error):
    frames = (
        "numba/cuda/dispatcher.py __call__",
        "numba/cuda/cudadrv/driver.py safe_cuda_api_call",
    )
    return traceback(f"numba.cuda.cudadrv.driver.CudaAPIError: {error}", *frames)


def refused_file(argument):
    error = "LinkerError: [209] Call to cuLinkAddFile results in CUDA_ERROR_NO_BINARY_FOR_GPU"
    log = traceback(error, "numba/cuda/codegen.py get_cubin", "numba/cuda/cudadrv/driver.py f")
    return log.replace("return call(*args)", f"linker.add_file_guess_ext({argument}", 1)


_TYPING = ("numba/cuda/dispatcher.py compile", "numba/core/typing/templates.py generic")
_FAULTHANDLER = f"""Fatal Python error: Segmentation fault

Current thread 0x00007f3a (most recent call first):
  File "{SITE}/numba/cuda/cudadrv/driver.py", line 326 in safe_cuda_api_call
  File "{SITE}/numba/cuda/cudadrv/devices.py", line 138 in get_or_create_context
"""
_OPEN_MPI = """[node7:04242] *** Process received signal ***
[node7:04242] Signal: Segmentation fault (11)
[node7:04242] [ 1] /lib/x86_64-linux-gnu/libcuda.so.1(cuCtxGetDevice_v2+0x21)[0x7f2b]
"""
REPAIRS = "`import numba_bootstrap` repairs this"

OF_THE_SET_UP = {
    "a stale variable": (
        traceback("ValueError: NUMBA_CUDA_DRIVER /x/libcuda.so is not a valid file path.",
                  "numba/cuda/cudadrv/driver.py locate_driver_and_loader"),
        "invalid-setting", REPAIRS),
    "no device": (at_init(100, "CUDA_ERROR_NO_DEVICE"), "cuinit-failed", "2. In WSL"),
    "500 from cuInit": (at_init(500, "CUDA_ERROR_NOT_FOUND"), "cuinit-failed", "Container Toolkit"),
    "a status that Numba does not know": (
        at_init(802, "UNKNOWN_CUDA_ERROR"), "cuinit-failed", "nvidia-fabricmanager"),
    "a bare number": ("cuInit(0) returned 803\n", "cuinit-failed", "`compat`"),
    "a status that we do not know": (at_init(4711, "UNKNOWN_CUDA_ERROR"), "unknown-status", "header"),
    "a package out of step": (
        traceback(f"ImportError: cannot import name 'jitclass' from 'numba' ({SITE}/numba/__init__.py)",
                  "fbpic/main.py <module>", "cudf/utils/gpu.py <module>"),
        "version-skew", "cudf is out of step with numba"),
    "a name that the import lends only to Numba": (
        traceback("AttributeError: module 'numpy' has no attribute 'row_stack'", "librosa/core.py f"),
        "version-skew", "librosa is out of step with numpy"),
    "a name that Numba asks for": (
        traceback("AttributeError: module 'numpy' has no attribute 'row_stack'",
                  "numba_cuda/numba/cuda/np/arrayobj.py <module>", "numpy/__init__.py __getattr__"),
        "numpy-names", REPAIRS),
    "any error while a library is sought": (
        traceback("TypeError: expected str, not NoneType", "numba/cuda/cudadrv/libs.py open_libdevice"),
        "library-search", "The library is not installed"),
    "any error while Numba is imported": (
        traceback("SystemError: bad call flags", "numba/__init__.py <module>", "numba/np/ufunc.py f"),
        "version-skew", "it began with an upgrade"),
    "a compiled module of Numba's": (
        traceback("ImportError: DLL load failed while importing _typeconv", "numba/__init__.py <module>"),
        "damaged-package", "Visual C++"),
    "a handle of another type, under pytest": (
        f"{SITE}/pyarrow/numba_interop.py:84: in from_numba\n    ???\n"
        "E   AttributeError: 'cuda.bindings.driver.CUcontext' object has no attribute 'value'\n",
        "version-skew", "pyarrow is out of step"),
    "a value that is refused, for either reason": (
        at_launch("[1] Call to cuPointerGetAttribute results in CUDA_ERROR_INVALID_VALUE"),
        "refused-value", "2. Numba is out of step"),
    "an old stub": (at_init(-1, "UNKNOWN_CUDA_ERROR"), "driver-library", "`stubs` folder"),
    "a notebook's lines of source": (
        '    334         raise CudaDriverError("CUDA initialized before forking")\n'
        "--> 335     raise CudaAPIError(retcode, msg)\n\n"
        "CudaAPIError: [802] Call to cuInit results in UNKNOWN_CUDA_ERROR\n",
        "cuinit-failed", "fabric manager"),
    "a device that is not in the list": (
        traceback("IndexError: list index out of range", "numba/cuda/cudadrv/devices.py __getitem__"),
        "no-such-device", "driver 580"),
    "an unknown error, long after the start": (
        at_launch("[999] Call to cuLinkCreate results in CUDA_ERROR_UNKNOWN"),
        "driver-error", "1. An earlier kernel"),
    "an access violation, not in the driver": (
        traceback("OSError: exception: access violation reading 0x0000000000000008",
                  "numba/cuda/cudadrv/nvvm.py compile"),
        "crash", "its trial"),
    "a typing error in a package": (
        f'TypingError: Failed in cuda mode pipeline\n\nFile "{SITE}/stumpy/gpu.py", line 88:\n',
        "version-skew", "its own examples"),
    "a number from cudart": ("cuda execution failed with error 35\n", "driver-too-old", "update"),
    "a segmentation fault": (_FAULTHANDLER, "driver-symbols", "Likely"),
    "signal 11": (_FAULTHANDLER.replace("Segmentation fault", "Signal 11"), "driver-symbols", REPAIRS),
    "a crash in numba-cuda's link": (
        _FAULTHANDLER.replace("/numba/", "/numba_cuda/numba/").replace("safe_cuda_api_call", "complete"),
        "link-memory", REPAIRS),
    "a bus error": (
        _FAULTHANDLER.replace("Segmentation fault", "Bus error"), "damaged-file", "is damaged"),
    "a trace of C functions": (_OPEN_MPI, "driver-symbols", REPAIRS),
    "max of a shape": (
        traceback("TypeError: object of type 'Integer' has no len()", *_TYPING), "min-max", REPAIRS),
    "max of two numbers": (
        traceback("TypeError: Signature mismatch: 2 argument types given, but function takes 1 "
                  "arguments", *_TYPING),
        "min-max", REPAIRS),
    "a cudadevrt that is newer than the driver": (
        refused_file("get_cudalib('cudadevrt', static=True))"), "grid-barrier", REPAIRS),
    "the same, in a call of several lines": (refused_file(""), "grid-barrier", REPAIRS),
    "a later step, with that line shown beside it": (
        refused_file("").replace("cuLinkAddFile", "cuLinkComplete"), "libnvvm-unfit", "209"),
    "the user's file, which the driver refuses": (refused_file("path)"), "libnvvm-unfit", "209"),
    "PTX too new": (
        at_launch("[222] Call to cuLinkAddData results in UNKNOWN_CUDA_ERROR\nptxas application ptx "
                  "input, line 9; fatal   : Unsupported .version 8.7; current version is '8.4'"),
        "ptx-version", "one for CUDA 12.4; libNVVM is from CUDA 12.8"),
    "PTX too new, in another package": (
        traceback("CUDADriverError: CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "cupy/cuda/compiler.py load"),
        "ptx-version", "The import repairs only Numba"),
    "PTX too new, in a C++ program": (
        "reduce.cu:88: cudaErrorUnsupportedPtxVersion\n", "ptx-version", "repairs only Numba"),
    "a DLL that is not on PATH": ('Could not load "cublas64_12.dll": error 126\n', "missing-library", "the path"),
    "a library in the loader's words": (
        "ImportError: libcudnn.so.8: cannot open shared object file\n", "missing-library", "the path"),
    "a name that every Numba has": (
        "AttributeError: module 'numba' has no attribute 'jit'\n", "hidden-package", "install is broken"),
    "a stub, in a C++ program": (
        "terminate called after throwing\n  what():  cudaErrorStubLibrary\n", "driver-library", "by hand"),
    "PTX too new for ptxcompiler": (
        traceback("RuntimeError: ptxas application ptx input, line 9; fatal   : Unsupported .version "
                  "8.0; current version is '7.8'", "numba/cuda/codegen.py f", "ptxcompiler/api.py f"),
        "old-assembler", "The assembler is ptxcompiler"),
    "HIP's 801": (
        traceback("HipAPIError: [801] Call to cuCtxSynchronize results in hipErrorNotSupported",
                  "numba/hip/hipdrv/driver.py f"),
        "hip-status", "This ROCm lacks the call"),
    "a name that starts as another does": (
        "Error at main.cu:9: cudaErrorInvalidDeviceFunction in launch\n", "no-kernel-image", "a build for"),
    "that other name": ("cudaErrorInvalidDevice in main\n", "no-such-device", "count from 0"),
    "an extension that was never built": (
        traceback("ImportError: cannot import name '_dispatcher' from 'numba'", "numba/core/a.py f"),
        "not-built", "from a wheel"),
    "an extension for another torch": (
        traceback("ImportError: /env/ops/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi", "ops/a.py f"),
        "version-skew", "rebuild or reinstall"),
    "a binding without its shim": (
        at_launch("[300] Call to cuLinkComplete\nerror   : Undefined symbol: _ZN7Fixed16C1Ef"),
        "numbast", "`link=`"),
    "ncu in WSL": (
        "==ERROR== Profiling is not supported on device 0. To find out more\n", "ncu-old", "1. In WSL"),
    "no librocmlite": (
        traceback("OSError: /env/lib/librocmlite.so: cannot open shared object file: No such file"),
        "rocm-missing", "ROCMLITE_LIBRARY_PATH"),
    "no numba.roc": (
        traceback(f"ImportError: cannot import name 'roc' from 'numba' ({SITE}/numba/__init__.py)",
                  "solver/gpu.py <module>"),
        "no-rocm-target", "DTK's own build"),
    "a wrapper of ours in the traceback": (
        traceback("AttributeError: module 'numpy' has no attribute 'trapz2'", "librosa/core.py f",
                  "numba_bootstrap/_runtime/relay.py call"),
        "version-skew", "librosa is out of step"),
    "a parameter that has changed": (
        traceback("TypeError: Linker.__init__() got an unexpected keyword argument 'lto'",
                  "numba_cuda/numba/cuda/codegen.py get_cubin").replace("call(*args)", "f(lto=1)"),
        "version-skew", "Change: numba-cuda"),
    "bindings that refuse the driver": (
        traceback("NotSupportedError: CUDA driver version 13000 is not supported", "cuda/core/a.py f"),
        "version-skew", "Change: cuda-bindings"),
}  # fmt: skip

OF_THE_PROGRAM = {
    "a launch without its argument": (
        traceback("TypeError: Signature mismatch: 0 argument types given, but function takes 1 "
                  "arguments", "numba/cuda/dispatcher.py compile"),
        "wrong-arguments"),
    "a launch with one too many": (
        traceback("TypeError: Signature mismatch: 2 argument types given, but function takes 1 "
                  "arguments", "numba/cuda/dispatcher.py compile"),
        "wrong-arguments"),
    "a typing error in the user's kernel": (
        traceback('TypingError: Failed in cuda mode pipeline\n\nFile "train.py", line 8:', *_TYPING),
        "typing"),
    "out of memory": (
        at_launch("[2] Call to cuMemAlloc results in CUDA_ERROR_OUT_OF_MEMORY"), "out-of-memory"),
    "a launch that failed": (
        at_launch("[719] Call to cuMemcpyDtoH results in CUDA_ERROR_LAUNCH_FAILED"), "kernel-failed"),
    "an illegal address": (
        at_launch("[700] Call to cuCtxSynchronize results in UNKNOWN_CUDA_ERROR"), "kernel-failed"),
    "too many threads": (
        at_launch("[1] Call to cuLaunchKernel results in CUDA_ERROR_INVALID_VALUE"), "bad-launch"),
    "a name that the simulator lacks": (
        "NUMBA_ENABLE_CUDASIM=1\n" + traceback("AttributeError: module 'numba.cuda' has no attribute 'default_stream'"),
        "simulator"),
    "a submodule that was not imported": (
        traceback("AttributeError: module 'numba' has no attribute 'cuda'"), "not-imported"),
}  # fmt: skip
REPAIRED = {"a stale variable", "a name that Numba asks for", "a segmentation fault", "signal 11",
            "a trace of C functions", "max of a shape", "max of two numbers", "PTX too new",
            "a cudadevrt that is newer than the driver",
            "the same, in a call of several lines", "a crash in numba-cuda's link"}  # fmt: skip
