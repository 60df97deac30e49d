"""On Windows, Numba is to reach the driver through cuda-python wherever it can.

NVIDIA's binding asks the driver for each function by version, so it cannot pick a symbol with
another signature, and a child process without our import inherits that protection. But NeMo takes
a "1" as leave to keep 16-bit logits, so a child is given a spelling that only Numba reads as on.
This module is on the import path.
"""

from __future__ import annotations

import sys

from ..._core.host import Host
from ..._runtime.attachment import Attachment
from ..._runtime.repair import Repair
from ..._runtime.session import Session
from ..._runtime.target import installed
from ..discovery import binding, traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..._runtime.calls import Original

IN_CHILDREN = Repair("nemo-bf16")


def prefer(session: Session, host: Host) -> None:
    """Set the variable where it is unset, and where Numba can obey it without our help."""
    session.variables.follow(binding.VARIABLE, binding.follow)
    target = None if binding.VARIABLE in host.environ else next(installed(host, "cuda"), None)
    if target is None or target.module in sys.modules:
        return
    if target.has(traits.READS_BINDING_VARIABLE) and binding.is_installed(host, target):
        # Where the binding is the default, any other spelling would turn it off.
        inherited = None if target.has(traits.PREFERS_BINDING) else "01"
        session.variables.set(binding.VARIABLE, "1")
        session.variables.hand_down(binding.VARIABLE, inherited)
        Attachment(session, host, "subprocess").apply(IN_CHILDREN)


@IN_CHILDREN.wraps(".", "Popen._execute_child")
def _hand_down(to: Attachment, original: Original, env: Mapping[str, str] | None) -> object:
    """For a program that passes a copy of `os.environ`."""
    if env is None or binding.VARIABLE not in env:
        return original()
    return original(env=to.session.variables.for_child(env))
