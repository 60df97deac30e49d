"""On Windows, Numba is to reach the driver through cuda-python wherever it can.

NVIDIA's binding asks the driver for each function by version, so it cannot pick a symbol with
another signature, and a child process without our import inherits that protection.
This module is on the import path.
"""

import sys

from ..._runtime.session import Attachment
from ..discovery import binding


def apply(to: Attachment) -> None:
    """Set the variable where it is unset, and where Numba can obey it without our help."""
    host, variables = to.host, to.session.variables
    variables.follow(binding.VARIABLE, binding.follow)
    if binding.VARIABLE in host.environ or "numba.cuda" in sys.modules:
        return
    folder = host.package("numba_cuda/numba/cuda") or host.package("numba/cuda")
    if folder and binding.is_installed(host, folder):
        variables.set(binding.VARIABLE, "1")
