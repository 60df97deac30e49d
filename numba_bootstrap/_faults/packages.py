"""Faults of the installed Python packages: Numba, its targets, and what they need."""

from . import BY_DOCTOR, Fault, FixedBy, Level

TIMED_OUT = Fault("timed-out",
    cause="Numba did not import and compile in time, as on a slow file system or a busy node.",
    fix="try again, with a longer --timeout")
HIDDEN_PACKAGE = Fault("hidden-package",
    cause="A file of yours has the name of a package that Numba needs, and hides it.",
    fix="rename that file",
    errors=("hides the package `", "__path__ attribute not found on 'cuda'",
            "'cuda' is not a package", "'numba' is not a package",
            "partially initialized module 'numba'"))
OLD_BINDINGS = Fault("version-skew/old-bindings", fixed_by=FixedBy.FIX, package="cuda-bindings",
    cause="This release of cuda-bindings refuses a driver of a later major version of CUDA.",
    fix="upgrade cuda-bindings within its series",
    errors=("CUDA driver version ... is not supported",))
DRIVER_AT_IMPORT = Fault("driver-missing/at-import", package="numba-cuda-mlir",
    cause="numba-cuda-mlir before 0.4.2 needs NVIDIA's driver even to be imported, and finds none.",
    fix="install the driver; or, to compile without one, upgrade numba-cuda-mlir",
    errors=("Failed to load the CUDA dynamic library",))
OLD_COVERAGE = Fault("version-skew/old-coverage", fixed_by=FixedBy.FIX, package="coverage",
    cause="Numba imports coverage if that is installed, and this one is too old for it.",
    fix="upgrade coverage",
    errors=("module 'coverage...' has no attribute", "No module named 'coverage.types'"))
CORE_SKEW = Fault("version-skew/core-skew", fixed_by=FixedBy.FIX, package="cuda-core",
    cause="cuda-core needs newer bindings than are installed. `pip check` does not see this.",
    fix="install newer cuda-bindings, unless torch holds them",
    errors=("cuda.core ... requires cuda-bindings >= ",))
OLD_PATHFINDER = Fault("version-skew/old-pathfinder", fixed_by=FixedBy.FIX,
    package="cuda-pathfinder",
    cause="The target needs a newer cuda-pathfinder than it declares.",
    fix="upgrade cuda-pathfinder",
    errors=("module 'cuda.pathfinder' has no attribute",
            "cannot import name '...' from 'cuda.pathfinder'"))
NEW_PATHFINDER = Fault("version-skew/new-pathfinder", fixed_by=FixedBy.FIX, package="cuda-bindings",
    cause="cuda-bindings uses a private name that a later cuda-pathfinder has dropped.",
    fix="upgrade cuda-bindings, within its series of CUDA",
    errors=("module 'cuda.pathfinder._dynamic_libs.supported_nvidia_libs' has no attribute '...'",))
OUTGROWN = Fault("version-skew/outgrown", fixed_by=FixedBy.FIX,
    cause="numba-cuda and Numba are far apart in age, and one has moved what the other uses.",
    fix="install a Numba of the same age",
    errors=("numba-cuda ... does not work with Numba",
            "module 'numba.core...' has no attribute '...'",
            "module 'numba.np...' has no attribute '...'",
            "module 'numba.types' has no attribute '...'",
            "module 'numba.cuda...' has no attribute '...'",
            "cannot import name '...' from 'numba.core...'",
            "cannot import name '...' from 'numba.np...'",
            "module 'llvmlite...' has no attribute '...'"))
NO_BINDINGS = Fault("bindings-missing", package="cuda-bindings",
    cause="numba-cuda needs NVIDIA's packages cuda-bindings and cuda-core, and one is missing.",
    fix='install "numba-cuda[cu12]", or "numba-cuda[cu13]" for CUDA 13',
    errors=("CUDA Python bindings not found", "No module named 'cuda'",
            "does not import without cuda-"))
NUMBA_MISSING = Fault("numba-missing", fixed_by=FixedBy.FIX, package="numba",
    cause="Numba is not installed.",
    fix="install it as you install other packages",
    errors=("No module named 'numba'",))
NOT_IN_THIS_PYTHON = Fault("missing-dependency/not-in-this-python",
    cause="A GPU package is not installed for the Python that ran.",
    fix="see which Python that is with `which python`, or a notebook's kernel; install it there",
    errors=tuple(f"No module named '{name}'" for name in ("cudf", "cuml", "cupy", "rmm", "pycuda",
                                                          "llvmlite", "torch")))
OLD_SYSTEM_LIBRARY = Fault("old-system-library",
    cause="A compiled package needs a newer libstdc++ or glibc than the one that was loaded.",
    fix="with conda, install libstdcxx-ng and put the environment's lib first on LD_LIBRARY_PATH; "
    "for glibc, take an older build of the package",
    errors=("version 'GLIBCXX_...' not found", "version 'CXXABI_...' not found",
            "version 'GLIBC_...' not found"))
NO_SHARED_LIBRARY = Fault("missing-dependency/shared-library",
    cause="A shared library that a package needs is not installed, or is not on the loader's path.",
    fix="install the system's or conda's package that has the file which the error names",
    errors=("cannot open shared object file",))
NOT_NUMBA = Fault("hidden-package/not-numba",
    cause="What was imported as `numba` lacks a name that every release has.",
    causes=(
        ("A file or folder of yours is called numba", "`numba.__file__` is yours", "rename it"),
        ("Numba's install is broken", "`numba.__file__` is None, or in site-packages",
         "uninstall Numba, delete what is left of its folder, and install it again"),
    ),
    errors=tuple(text.format(name) for name in ("jit", "njit", "core", "__version__") for text in (
        "module 'numba' has no attribute '{}'", "cannot import name '{}' from 'numba'")))
FROZEN = Fault("unknown-target/frozen", level=Level.WARNING,
    cause="This frozen application lacks Numba's source, so Numba chooses its own libraries.",
    fix="freeze it with PyInstaller, in an environment where numba-bootstrap is installed")
NO_PROBE = Fault("no-probe", level=Level.NOTE,
    cause="This program is frozen or embeds Python, so nothing was tried in a child process.",
    fix="run `numba-bootstrap doctor` in the environment that it was built from")
TRIAL_FAILED = Fault("numba-broken",
    cause="A small kernel fails, and no known cause is here.",
    fix="report this, with the output of `numba-bootstrap doctor --markdown`")
DAMAGED_PACKAGE = Fault("damaged-package", fixed_by=FixedBy.FIX,
    cause="A file of a package that Numba needs is missing, or is not as it was installed.",
    fix="reinstall that package")
NUMPY_SKEW = Fault("version-skew/numpy-skew", fixed_by=FixedBy.FIX, package="numpy",
    cause="NumPy or llvmlite is not of a version that this Numba supports.",
    fix="install a Numba that supports it",
    errors=("Numba needs NumPy ... or ", "Numba requires at least version ... of llvm",
            "numba 0...requires numpy..., but you have", "numba 0...has requirement numpy",
            "initialization of _internal failed without raising an exception"))
MANAGED_PYTHON = Fault("managed-python", level=Level.NOTE,
    cause="This is the system's Python: pip refuses it with `externally-managed-environment`.",
    fix="make a virtual environment (`python3 -m venv .venv`), and install into that",
    errors=("externally-managed-environment",))
NO_LINKER_PACKAGE = Fault("missing-dependency/no-linker-package",
    cause="A package, such as an older cuDF, needs a linker package for this series of CUDA.",
    fix="install its build for the CUDA that `nvidia-smi` shows, with all its dependencies",
    errors=tuple(f"No module named '{name}'" for name in ("pynvjitlink", "cubinlinker",
                                                          "ptxcompiler")))
UNKNOWN_PYTHON = Fault("version-skew/unknown-python", fixed_by=FixedBy.FIX,
    cause="numba-cuda or Numba is older than this Python, and cannot read its bytecode.",
    fix="upgrade it; if no later release has a wheel for this Python, use another Python",
    errors=("NotImplementedError: (3, 1",))
TYPING_IN_PACKAGE = Fault("version-skew/typing-in-package",
    cause="Numba cannot compile a function of an installed package.",
    causes=(
        ("That package does not suit this release of Numba or NumPy",
         "its own examples fail too", "upgrade it, or install the releases that it was made for"),
        ("It was given a type that it does not take", "its examples work", "look at your call"),
    ))
UNFIT_PYTHON = Fault("version-skew/unfit-python",
    cause="This Numba does not support the Python, or the SciPy, that is installed.",
    fix="upgrade Numba and llvmlite; if none supports this Python yet, use an older Python",
    errors=("Numba needs Python ... or greater", "Numba requires SciPy version",
            "Cannot install on Python version ... only versions",
            "No matching distribution found for numba", "Failed building wheel for numba",
            "No matching distribution found for llvmlite"))
BROKEN_LLVMLITE = Fault("damaged-package/broken-llvmlite", package="llvmlite",
    cause="llvmlite's library does not load, or was never built.",
    fix="reinstall llvmlite from a wheel, with a current pip; on Windows, also install "
    "Microsoft's Visual C++ runtime",
    errors=("load shared object file: libllvmlite", "load shared object file: llvmlite",
            "load shared object file 'libllvmlite", "load shared object file 'llvmlite",
            "libllvmlite.so: undefined symbol: _Z", "llvm-config failed executing",
            "Failed building wheel for llvmlite",
            "No such file or directory: 'llvm-config'", "Building wheel for llvmlite...error",
            "pip-install...llvmlite...build.py"))
BROKEN_NUMBA = Fault("damaged-package/broken-numba", package="numba",
    cause="One of Numba's compiled modules does not load.",
    fix="reinstall Numba for this Python; on Windows, also install Microsoft's Visual C++ "
    "runtime, and on Linux a newer libstdc++ if the error names it",
    errors=("Numba could not be imported", "DLL load failed while importing _typeconv",
            "cannot import name '_typeconv' from 'numba.core.typeconv'"))
IMPORT_FAILS = Fault("version-skew/import-fails",
    cause="Numba, or a package below it, fails as it is imported.",
    causes=(
        ("Its release does not suit the installed NumPy, llvmlite, Python or NVIDIA's packages",
         "it began with an upgrade", "run `numba-bootstrap fix`, or upgrade them together"),
        ("Its files are damaged, mixed from two installs, or need a system library",
         "a fresh environment works", "reinstall the package that the traceback ends in"),
    ))
NO_CACHE_FOLDER = Fault("no-cache-folder",
    cause="A `cache=True` function has no folder that it may write to, or lies in an archive.",
    fix="set NUMBA_CACHE_DIR to a folder of yours; install that package unzipped",
    errors=("cannot cache function ... no locator available",))
NUMPY_ABI = Fault("version-skew/numpy-abi",
    cause="A compiled package, perhaps Numba, was built for another version of NumPy.",
    fix="upgrade the package that the traceback names, or install the NumPy that it asks for",
    errors=("numpy.core.multiarray failed to import", "compiled using NumPy 1.x cannot be run",
            "module compiled against API version", "numpy.dtype size changed",
            "_ARRAY_API not found"))
CONFLICTING_SETTINGS = Fault("old-setting/conflicting-settings",
    cause="Settings for Numba's linker or memory manager do not suit each other, or this release.",
    fix="unset the NUMBA_CUDA_* variables that the error names; for LTO, install nvJitLink",
    errors=("and CUDA_ENABLE_PYNVJITLINK at the same time", "LTO and additional flags require",
            "EMM Plugin interface has version", "NVRTC objects should not be used with"))
OUT_OF_STEP = Fault("version-skew/out-of-step",
    cause="A package asks for a name that the installed Numba, NumPy or llvmlite does not have.",
    fix="upgrade the package that asks; or install the release that it was made for")
CHANGED_CALL = Fault("version-skew/changed-call",
    cause="A package uses another in a way that the installed release does not take.",
    fix="install releases of the two from the same time; `numba-bootstrap fix` searches for them")
BUILT_FOR_OTHER = Fault("version-skew/built-for-other",
    cause="A package was made for another release of one that it uses.",
    fix="upgrade the package that the error names, and the one that the traceback ends in",
    errors=("Cannot patch Numba", "cuda.bindings... does not export expected C function",
            "cuda.ccuda... does not export expected C function",
            "C function cuda... has wrong signature", "libnvJitLink.so... is too old",
            "has no attribute '__reduce_cython__'"))
CRASH_IN_NUMBA = Fault("crash",
    cause="The process has crashed inside Numba, or a library that it had called.",
    fix=f"{BY_DOCTOR}; its trial survives a crash, and names the step")
SETTING_UP = Fault("numba-broken/setting-up",
    cause="Numba could not set up the GPU, and the log does not tell why.",
    errors=("CudaSupportError", "NvvmSupportError", "NvrtcSupportError", "CCSupportError",
            "DynamicLibNotFoundError", "CudaRuntimeError", "CudaDriverError",
            "Error at driver init", "Can't determine search priority",
            "when calling nvrtcVersion()", "Driver returned device ... instead of",
            "NvrtcError: Failed to call", "NotImplementedError: Unsupported platform"))
