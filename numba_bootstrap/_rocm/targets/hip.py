"""`numba.hip`. Its variables are set at import; its libraries load here."""

from ..discovery import Kind
from ..loaded_target import Rocm


def attach(rocm: Rocm) -> None:
    """Load what the bindings will ask for, with the libraries that those need."""
    if not rocm.late and not rocm.host.locate("rocm_sdk"):  # AMD's wheels find their own
        bundled = rocm.host.locate("rocm/bindings/llvm/libLLVM.so")
        rocm.preload((Kind.HIP, Kind.COMGR, Kind.LIBCLANG), bundled)
