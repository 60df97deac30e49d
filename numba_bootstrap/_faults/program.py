"""Errors in the user's program, which are no fault of the set-up."""

from . import Fault, FixedBy

OUT_OF_MEMORY = Fault("out-of-memory", fixed_by=FixedBy.PROGRAM,
    cause="The GPU's memory is full.",
    fix="look at the batch's size, and at other processes in `nvidia-smi`",
    errors=("CUDA out of memory", "CUDA error: out of memory", "std::bad_alloc: out_of_memory",
            "OutOfMemoryError: Out of memory allocating"))
HOST_MEMORY = Fault("out-of-memory/host-memory", fixed_by=FixedBy.PROGRAM,
    cause="A compiler has run out of the machine's memory or threads.",
    fix="look at the job's limits, and at the kernel's size")
KERNEL_FAILED = Fault("kernel-failed", fixed_by=FixedBy.PROGRAM,
    cause="A kernel has failed as it ran, most often by an index out of bounds.",
    fix="look at the kernel launched before this call, under `compute-sanitizer` or with "
    "NUMBA_ENABLE_CUDASIM=1",
    errors=("an illegal memory access was encountered", "device-side assert triggered",
            "unspecified launch failure"))
BAD_LAUNCH = Fault("bad-launch", fixed_by=FixedBy.PROGRAM,
    cause="A launch asks for no blocks, or for more threads, registers or memory than a block has.",
    fix="look at the numbers in `kernel[blocks, threads]`",
    errors=("too many resources requested for launch", "invalid configuration argument",
            "Kernel launch configuration was not specified", "uses too much shared data"))
WATCHDOG = Fault("launch-timeout", fixed_by=FixedBy.PROGRAM,
    cause="A kernel ran longer than the system allows a GPU that drives a display.",
    fix="look for a loop that does not end, or split the kernel",
    errors=("the launch timed out and was terminated",))
LINK_FAILED = Fault("link-failed", fixed_by=FixedBy.PROGRAM,
    cause="The linker lacks a file or a function, or cannot read one of its inputs.",
    fix="look at its lines below the error, and at the kernel's `link=`",
    errors=("Unresolved extern function", "Undefined reference to '...' in '<cudapy"))
WRONG_CONTEXT = Fault("wrong-context", fixed_by=FixedBy.PROGRAM,
    cause="An array, a stream or a kernel is used after its context has ended, or in another one.",
    fix="look for `cuda.close()` or `reset()`, and for a change of GPU or of thread",
    errors=("Cannot switch CUDA-context", "Memory manager requires a context"))
WRONG_ARGUMENTS = Fault("wrong-arguments", fixed_by=FixedBy.PROGRAM,
    cause="A kernel was launched, or a device function called, with the wrong number of arguments.",
    fix="look at the call in the traceback, beside the function's parameters",
    errors=("Signature mismatch: ... argument types given",))
TYPING = Fault("typing", fixed_by=FixedBy.PROGRAM,
    cause="Numba cannot compile a function for these types, or for the GPU.",
    fix="look at the line that the error points to, and at what this release of Numba supports",
    errors=("TypingError: Failed ", "Untyped global name", "NRT required but not enabled"))
NOT_IMPORTED = Fault("not-imported", fixed_by=FixedBy.PROGRAM,
    cause="`import numba` does not import its CUDA target.",
    fix="add `from numba import cuda`")
IN_SIMULATOR = Fault("simulator", fixed_by=FixedBy.PROGRAM,
    cause="Numba's simulator is on, and has only a part of the CUDA target.",
    fix="unset NUMBA_ENABLE_CUDASIM, or do without that feature in the simulator")
MISUSE = Fault("misuse", fixed_by=FixedBy.PROGRAM,
    cause="A call was given a value that it does not take, or was made at the wrong time.",
    fix="look at the call that the error names, and at its arguments",
    errors=("requires Compute Capability to be specified", "requires CC to be specified",
            "`cc` must be a list or tuple", "Invalid architecture suffix"))
NUMBAS_TYPES = Fault("numbas-types", fixed_by=FixedBy.PROGRAM,
    cause="numba-cuda-mlir has types of its own, and does not take Numba's.",
    fix="write `cuda.float32` or `np.float32` for `numba.float32`, and signatures as text",
    errors=("Cannot determine Numba type of <class 'numba.core.types.scalars.",
            "Unknown attribute 'float...' of type Module(<module 'numba' from",
            "Unknown attribute 'int...' of type Module(<module 'numba' from",
            "Unknown attribute 'uint...' of type Module(<module 'numba' from",
            "expected a type instance, got Array(",
            "Invalid function or signature: (...) -> "))
NJIT_HELPER = Fault("njit-helper", fixed_by=FixedBy.PROGRAM,
    cause="numba-cuda-mlir cannot call a function that is compiled by Numba: an `@njit` helper, or "
    "one of `numba.cuda.random`.",
    fix="make the helper `@cuda.jit(device=True)`; for random numbers, pass in an array of them",
    errors=("AssertionError: <class 'numba.core.types.functions.Dispatcher'>",))
LAZY_NAME = Fault("lazy-name", fixed_by=FixedBy.PROGRAM,
    cause="A kernel uses a name from a lazy import, which Python has not carried out yet.",
    fix="use the name once outside the kernel, as in `math.pi`, before the kernel compiles",
    errors=("Cannot determine Numba type of <class 'lazy_import'>",))
