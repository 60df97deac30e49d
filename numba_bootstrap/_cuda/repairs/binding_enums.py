"""Lets a kernel name a member of one of cuda-bindings' enums, as numba-cuda 0.30.4 does."""

from ..._faults import Fault, FixedBy
from ..._runtime.repair import Repair
from ..discovery import traits
from ..loaded_target import Cuda, has

UNKNOWN_ENUM = Fault("binding-enums", fixed_by=FixedBy.IMPORT,
    cause="cuda-bindings has changed the kind of its enums, such as the rounding modes that "
    "numba-cuda's 8-bit floats take.",
    fix="gives them the type that they used to have",
    errors=("Cannot determine Numba type of <class 'cuda.bindings._internal._fast_enum",),
)  # fmt: skip

REPAIR = Repair(UNKNOWN_ENUM, where=has(traits.TAKES_BINDING_ENUMS))
_ENUMS, _TYPEOF = "cuda.bindings._internal._fast_enum", ".typing.typeof"
REPAIR.reads(_ENUMS, "FastEnumMetaclass")
REPAIR.reads(_TYPEOF, "typeof_impl", "types")


@REPAIR.when_ready
def _register(cuda: Cuda) -> None:
    typeof, kind = cuda.loaded(_TYPEOF), cuda.loaded(_ENUMS).FastEnumMetaclass

    def type_of(enum: type, context: object) -> object:
        cuda.applied(REPAIR, "cuda-bindings' enums can be used in kernels")
        return typeof.types.IntEnumClass(enum, typeof.types.int64)

    if kind not in typeof.typeof_impl.registry:
        typeof.typeof_impl.register(kind, type_of)
