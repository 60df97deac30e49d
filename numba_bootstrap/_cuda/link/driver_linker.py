"""The driver's linker through cuda-python, with cuda-core's inputs and options."""

from __future__ import annotations

import ctypes
from importlib import import_module
from types import SimpleNamespace
from typing import Any, Sequence

# The driver's input types, by cuda-core's names for them.
_INPUTS = {"cubin": 0, "ptx": 1, "fatbin": 2, "object": 3, "library": 4}


def link(inputs: Sequence[Any], options: Any, object_code: Any) -> SimpleNamespace | None:
    """What Numba uses of cuda-core's `Linker`, with the work done. None if the driver refuses."""
    if any(part.code_type not in _INPUTS for part in inputs):
        return None
    driver = import_module("cuda.bindings.driver")
    values, keys = options._prepare_driver_options()
    error, state = driver.cuLinkCreate(len(keys), keys, values)
    if error:
        return None
    try:
        for part in inputs:
            kind, name = driver.CUjitInputType(_INPUTS[part.code_type]), str(part.name).encode()
            if driver.cuLinkAddData(state, kind, part.code, len(part.code), name, 0, [], [])[0]:
                return None
        error, address, size = driver.cuLinkComplete(state)
        if error:
            return None
        cubin = object_code.from_cubin(ctypes.string_at(address, size), name=options.name)
    finally:
        driver.cuLinkDestroy(state)
    info, errors = (log.rstrip(b"\0").decode("utf-8", "replace") for log in (values[0], values[2]))
    return SimpleNamespace(
        link=lambda kind: cubin,
        get_info_log=lambda: info,
        get_error_log=lambda: errors,
        close=lambda: None,
    )
