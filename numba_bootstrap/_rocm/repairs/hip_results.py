"""Calls rightly the device functions that give further results through pointers, as `modf` does."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..loaded_target import Rocm

LOST_POINTER = Fault("hip-results", fixed_by=FixedBy.IMPORT,
    cause="numba-hip leaves out the pointer through which `math.modf` gives its second result, so "
    "the kernel writes anywhere. `math.frexp` does not compile.",
    fix="passes the pointers",
    errors=("'Integer' object has no attribute 'ty'",))  # fmt: skip

REPAIR = Repair(LOST_POINTER)
_LIBRARY = ".typing_lowering.hipdevicelib.hipdevicelib"
_LOWERS = "HIPDeviceLib.register_call_generator_for_function_{}_ptr_parms"
REPAIR.reads(_LIBRARY, "DEVICE_FUN_PREFIX")
# For each such function's symbol: the types of its arguments, and of what its pointers point to.
_declared: dict[str, tuple[list[Any], list[Any]]] = {}


@REPAIR.wraps(_LIBRARY, "HIPDeviceLib.create_signature")
def _note(rocm: Rocm, original: Original, device_fun: Any) -> Any:
    _, result, inputs, parameters, is_pointer = original()
    # An atomic function's pointer comes first, and is no result.
    if hasattr(result, "types") and is_pointer == sorted(is_pointer):
        symbol = rocm.loaded(_LIBRARY).DEVICE_FUN_PREFIX + device_fun.mangled_name
        _declared[symbol] = inputs, parameters[len(inputs) :]
    return original()


@REPAIR.wraps(_LIBRARY, f"{_LOWERS.format('with')}|{_LOWERS.format('without')}")
def _lower(rocm: Rocm, original: Original, impl_registry: Any, func_name: str, key: Any) -> Any:
    if func_name not in _declared:
        return original()
    inputs, outputs = _declared[func_name]
    return impl_registry.lower(key, *inputs)(partial(_call, rocm, func_name, outputs)), inputs


def _call(
    rocm: Rocm, symbol: str, outputs: list[Any], context: Any, builder: Any, sig: Any, args: Any
) -> Any:
    from llvmlite import ir
    from numba.core import cgutils

    slots = [cgutils.alloca_once(builder, context.get_value_type(kind)) for kind in outputs]
    returns = len(sig.return_type) > len(outputs)
    returned = context.get_value_type(sig.return_type[0]) if returns else ir.VoidType()
    kind = ir.FunctionType(returned, [value.type for value in (*args, *slots)])
    first = builder.call(
        cgutils.get_or_insert_function(builder.module, kind, symbol), [*args, *slots]
    )
    rocm.applied(REPAIR, "`modf` and `frexp` give both their results")
    results = [first] * returns + [builder.load(slot) for slot in slots]
    return context.make_tuple(builder, sig.return_type, results)
