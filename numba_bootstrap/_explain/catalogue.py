"""Every kind of fault: those of `_faults`, and those that the repairs declare."""

from .. import _backends
from .._faults import Fault, driver, neighbours, packages, program, rocm, settings, toolkit

SUBJECTS = (driver, toolkit, packages, settings, neighbours, rocm, program)

_DECLARED = [
    *(repair.fault for repair in _backends.repairs(*_backends.BACKENDS)),
    *(value for subject in SUBJECTS for value in vars(subject).values()),
]
FAULTS = {fault.id: fault for fault in _DECLARED if isinstance(fault, Fault)}
