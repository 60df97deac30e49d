"""The PTX instructions that Numba has no word for, as intrinsics.

A fragment is a tuple, so that it lives in registers; an intrinsic unrolls over it while it
generates code. Shared addresses have 32 bits: a signature casts Numba's 64-bit integers back.
"""

from __future__ import annotations

from typing import Any, Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core.cgutils import pack_array, unpack_tuple

try:
    from numba.cuda.extending import intrinsic  # numba-cuda has its own, in recent versions
except ImportError:
    from numba.extending import intrinsic

U32, U64 = types.uint32, types.uint64
SUMS = types.UniTuple(types.float32, 128)  # a warp's 64 by 64 tile, or a warpgroup's 64 by 256
HALVES = types.UniTuple(U32, 16)  # 64 by 16 float16 values, over a warp
PACKED = types.UniTuple(HALVES, 4)
_I32, _F32 = ir.IntType(32), ir.FloatType()
_CONSTRAINTS = {"i32": "r", "i64": "l", "float": "f"}


def _asm(
    builder: Any, text: str, inputs: Sequence[Any], outputs: Sequence[Any] = (), tied: int = 0
) -> list[Any]:
    """Emit one statement. Outputs are numbered first; the last `tied` inputs are outputs too."""
    plain = inputs[: len(inputs) - tied]
    constraints = ["=" + _CONSTRAINTS[str(kind)] for kind in outputs]
    constraints += [_CONSTRAINTS[str(value.type)] for value in plain] + list(map(str, range(tied)))
    result = ir.LiteralStructType(outputs) if len(outputs) > 1 else (*outputs, ir.VoidType())[0]
    kind = ir.FunctionType(result, [value.type for value in inputs])
    call = builder.asm(kind, text, ",".join([*constraints, "~{memory}"]), inputs, side_effect=True)
    if len(outputs) > 1:
        return [builder.extract_value(call, i) for i in range(len(outputs))]
    return [call]


def _operands(first: int, count: int) -> str:
    return "{" + ", ".join(f"${i}" for i in range(first, first + count)) + "}"


def _emit(signature: Any, generate: Callable[..., Any]) -> Any:
    """What an intrinsic returns. `generate` gets the builder and the arguments, tuples as lists."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        values = [
            unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else value
            for kind, value in zip(sig.args, args)
        ]
        result = generate(builder, *values)
        if sig.return_type == types.void:
            return context.get_dummy_value()
        return pack_array(builder, result) if isinstance(result, list) else result

    return signature, codegen


def _statement(text: str, *kinds: Any) -> Any:
    """An intrinsic that is one statement, with arguments of these types and no result."""
    emitted = _emit(types.void(*kinds), lambda builder, *values: _asm(builder, text, values))
    # Numba reads the arguments off the function's signature.
    by_count = {
        0: lambda typing: emitted,
        2: lambda typing, a, b: emitted,
        4: lambda typing, a, b, c, d: emitted,
        5: lambda typing, a, b, c, d, e: emitted,
    }
    return intrinsic(by_count[len(kinds)])


@intrinsic
def address(typing: Any, array: Any) -> Any:
    """Where an array in global memory starts."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.ptrtoint(
            context.make_array(array)(context, builder, args[0]).data, ir.IntType(64)
        )

    return types.int64(array), codegen


@intrinsic
def shared_address(typing: Any, array: Any) -> Any:
    """Where an array in shared memory starts, within shared memory."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.ptrtoint(builder.addrspacecast(data, ir.PointerType(ir.IntType(8), 3)), _I32)

    return U32(array), codegen


@intrinsic
def zeros(typing: Any) -> Any:
    """Sums that start at nought."""
    return _emit(SUMS(), lambda builder: [_F32(0)] * 128)


@intrinsic
def to_halves(typing: Any, sums: Any) -> Any:
    """The sums rounded to float16, two to a register, in four runs of sixteen registers."""

    def generate(builder: Any, sums: list[Any]) -> list[Any]:
        text = "cvt.rn.f16x2.f32 $0, $2, $1;"
        pairs = [_asm(builder, text, sums[i : i + 2], [_I32])[0] for i in range(0, 128, 2)]
        return [pack_array(builder, pairs[i : i + 16]) for i in range(0, 64, 16)]

    return _emit(PACKED(SUMS), generate)


# Compute capability 8.0


# Start a copy from global to shared memory that bypasses the registers.
copy_16_bytes = _statement("cp.async.cg.shared.global.L2::128B [$0], [$1], 16;", U32, U64)
# Close the group of the copies started so far.
commit_copies = _statement("cp.async.commit_group;")
# Wait for every group but the newest.
wait_for_older_copies = _statement("cp.async.wait_group 1;")
# Wait for every copy.
wait_for_all_copies = _statement("cp.async.wait_all;")


@intrinsic
def load_matrices(typing: Any, shared: Any) -> Any:
    """Load 64 rows of 16 halves from 128-byte rows. Each lane names one row of the first 16."""

    def generate(builder: Any, shared: Any) -> list[Any]:
        text = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {$0, $1, $2, $3}, [$4];"
        rows = [builder.add(shared, _I32(i * 16 * 128)) for i in range(4)]
        return [value for row in rows for value in _asm(builder, text, [row], [_I32] * 4)]

    return _emit(HALVES(U32), generate)


@intrinsic
def mma(typing: Any, sums: Any, a: Any, b: Any) -> Any:
    """sums + a @ b.T over one warp, as 4 by 8 instructions of 16 by 8 by 16."""

    def generate(builder: Any, sums: list[Any], a: list[Any], b: list[Any]) -> list[Any]:
        text = (
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
            "{$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$0, $1, $2, $3};"
        )
        for row in range(4):
            for column in range(8) if row % 2 == 0 else reversed(range(8)):  # reuses an operand
                tile = slice(32 * row + 4 * column, 32 * row + 4 * column + 4)
                inputs = a[4 * row : 4 * row + 4] + b[2 * column : 2 * column + 2] + sums[tile]
                sums[tile] = _asm(builder, text, inputs, [_F32] * 4, tied=4)
        return sums

    return _emit(SUMS(SUMS, HALVES, HALVES), generate)


@intrinsic
def store_rows(typing: Any, upper: Any, lower: Any, halves: Any) -> Any:
    """Store a lane's share of 16 rows by 64 columns: two halves in every eight, in two rows."""

    def generate(builder: Any, upper: Any, lower: Any, halves: list[Any]) -> None:
        for i, value in enumerate(halves):
            _asm(builder, f"st.global.b32 [$0+{i // 2 * 16}], $1;", [(upper, lower)[i % 2], value])

    return _emit(types.void(U64, U64, HALVES), generate)


# Compute capability 9.0


@intrinsic
def clusters_of_two(typing: Any) -> Any:
    """Declare that this kernel's blocks run in pairs, as CUDA C++'s `__cluster_dims__` does."""

    def generate(builder: Any) -> None:
        for axis, size in zip("xyz", (2, 1, 1)):
            fields = [builder.function, f"cluster_dim_{axis}", _I32(size)]
            builder.module.add_named_metadata("nvvm.annotations", fields)

    return _emit(types.void(), generate)


# Set up an mbarrier whose phase ends after this many arrivals.
init_barrier = _statement("mbarrier.init.shared::cta.b64 [$0], $1;", U32, U32)
# Arrive, and keep the phase open until copies have delivered this many bytes.
expect_bytes = _statement("mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;", U32, U32)
# Arrive at the barrier of one block of this cluster.
arrive = _statement(
    (
        "{ .reg .b32 there; mapa.shared::cluster.u32 there, $0, $1; "
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }"
    ),
    U32,
    U32,
)
# Wait until the barrier's phase of this parity has ended.
wait = _statement(
    (
        "{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], $1; "
        "@!done bra AGAIN; }"
    ),
    U32,
    U32,
)
# A barrier for every thread of the cluster.
sync_cluster = _statement("barrier.cluster.arrive; barrier.cluster.wait;")
# Make this thread's writes to shared memory visible to the copy engine.
publish = _statement("fence.proxy.async.shared::cta;")
_LOAD = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"


# Have the copy engine (TMA) fetch a tile, and report its bytes to the barrier.
load_tile = _statement(_LOAD + " [$0], [$1, {$2, $3}], [$4];", U32, U64, U32, U32, U32)
# As `load_tile`, into both blocks of the cluster.
load_tile_for_pair = _statement(
    "{ .reg .b16 both; mov.b16 both, 3; "
    + _LOAD
    + ".multicast::cluster [$0], [$1, {$2, $3}], [$4], both; }",
    U32,
    U64,
    U32,
    U32,
    U32,
)
# Have the copy engine write a tile out, as a group of its own.
store_tile = _statement(
    "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [$0, {$1, $2}], [$3];"
    + " cp.async.bulk.commit_group;",
    U64,
    U32,
    U32,
    U32,
)
# Wait until every tile but the newest has been read from shared memory.
wait_for_older_stores = _statement("cp.async.bulk.wait_group.read 1;")
# Wait until every tile has been read from shared memory.
wait_for_all_stores = _statement("cp.async.bulk.wait_group.read 0;")


@intrinsic
def store_matrices(typing: Any, shared: Any, halves: Any) -> Any:
    """Store 16 rows of 64 halves, swizzled. Each lane names one row of the first 16 columns."""

    def generate(builder: Any, shared: Any, halves: list[Any]) -> None:
        text = "stmatrix.sync.aligned.m8n8.x4.shared.b16 [$0], {$1, $2, $3, $4};"
        for i in range(4):
            _asm(builder, text, [builder.xor(shared, _I32(32 * i)), *halves[4 * i : 4 * i + 4]])

    return _emit(types.void(U32, HALVES), generate)


@intrinsic
def wgmma(typing: Any, sums: Any, a: Any, b: Any) -> Any:
    """Start sums + a @ b.T over a warpgroup, for swizzled tiles of 64 by 64 and 256 by 64."""

    def generate(builder: Any, sums: list[Any], a: Any, b: Any) -> list[Any]:
        def descriptor(shared: Any, k: int) -> Any:
            layout = 1 << 62 | (1024 >> 4) << 32  # 128-byte swizzle; 1024 bytes for each 8 rows
            start = builder.lshr(builder.and_(shared, _I32(0x3FFFF)), _I32(4))
            return builder.add(builder.zext(start, ir.IntType(64)), ir.IntType(64)(layout + 2 * k))

        text = "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
        text += _operands(0, 128) + ", $128, $129, 1, 1, 1, 0, 0;"
        _asm(builder, "wgmma.fence.sync.aligned;", [])
        for k in range(4):
            sums = _asm(
                builder, text, [descriptor(a, k), descriptor(b, k), *sums], [_F32] * 128, 128
            )
        _asm(builder, "wgmma.commit_group.sync.aligned;", [])
        return sums

    return _emit(SUMS(SUMS, U32, U32), generate)


# Wait for every `wgmma` but the newest.
wait_for_older_wgmma = _statement("wgmma.wait_group.sync.aligned 1;")


@intrinsic
def finished(typing: Any, sums: Any) -> Any:
    """Wait for every `wgmma`. The sums pass through, so that nothing reads them too early."""
    text = "wgmma.wait_group.sync.aligned 0;"
    return _emit(SUMS(SUMS), lambda builder, sums: _asm(builder, text, sums, [_F32] * 128, 128))
