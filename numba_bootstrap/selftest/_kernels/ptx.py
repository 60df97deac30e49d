"""The PTX instructions that Numba has no word for.

A tensor core's operands must stay in registers, so they have names in PTX, which a kernel declares
at its top: the `sum`s, and fragments of A and B. A function here that takes a size returns the
instruction for that size. Shared addresses have 32 bits.
"""

import itertools
from typing import Any

from .layout import (
    BARRIER_BYTES,
    CHUNK_BYTES,
    DEPTH,
    QUARTER,
    ROW_BYTES,
    SQUARE,
    SQUARE_BYTES,
    WARP_THREADS,
)
from .target import instruction
from .tiles import PIECE


def _registers(name: str, first: int, count: int) -> str:
    return "{" + ", ".join(f"{name}{i}" for i in range(first, first + count)) + "}"


def _once(statement: str) -> str:
    """The whole warp comes here, and one of its lanes runs the statement."""
    return f"{{ .reg .pred one; elect.sync _|one, -1; @one {statement} }}"


def _with_map(offset: str, statements: str) -> str:
    """These can name `map`. In a kernel's arguments, a tensor map needs no fence."""
    return (
        f"{{ .reg .b64 map, offset; cvt.u64.u32 offset, {offset}; mov.b64 map, tensor_maps;"
        f"cvta.param.u64 map, map; add.u64 map, map, offset; {statements} }}"
    )


declare_registers = instruction(
    ".reg .f32 sum<168>; .reg .b32 next<32>;.reg .b32 even_a<16>, even_b<16>, odd_a<16>, odd_b<16>;"
)
# Where the block's shared memory starts.
shared_memory = instruction("mov.u32 $0, shared_memory;", gives=True)
# The first lane's value, which the assembler then knows to be the same in the whole warp.
of_warp = instruction("shfl.sync.idx.b32 $0, $1, 0, 31, -1;", "r", gives=True)
read_word = instruction("ld.global.nc.b32 $0, [$1];", "l", gives=True)
sync_warp = instruction("bar.warp.sync -1;")
sync_block = instruction("bar.sync 0;")


def clear_sums(count: int) -> Any:
    """Set the sums to zero."""
    return instruction("".join(f"mov.f32 sum{i}, 0f00000000;" for i in range(count)))


# Compute capability 7.5


def load_fragments(name: str, rows: int) -> Any:
    """Load this many rows of 16 halves from 128-byte rows. Each lane names one of the first 16."""
    load = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {}, [$0+{}];"
    return instruction(
        "".join(
            load.format(_registers(name, 4 * i, 4), i * SQUARE * ROW_BYTES)
            for i in range(rows // SQUARE)
        ),
        "r",
    )


def mma(name: str, columns: int, depth: int) -> Any:
    """Add a @ b.T to a warp's 64 rows of sums, by instructions of 16 by 8 by `depth`."""
    text, share = "", depth // 8
    for part in range(0, 2, share):
        for row in range(4):
            # Walking back and forth reuses an operand.
            for column in range(columns // 8)[:: -1 if row % 2 else 1]:
                sums = _registers("sum", row * columns // 2 + 4 * column, 4)
                a = _registers(f"{name}_a", 4 * row + 2 * part, 2 * share)
                b = _registers(f"{name}_b", 2 * column + part, share)
                text += f"mma.sync.aligned.m16n8k{depth}.row.col.f32.f16.f16.f32 "
                text += f"{sums}, {a}, {b}, {sums};"
    return instruction(text)


def fetch(first: int) -> Any:
    """Read 16 bytes of four rows into registers, given the first's address and their distance."""
    text = "{ .reg .b64 at; mov.b64 at, $0;"
    for i in range(4):
        text += (
            f"ld.global.v4.b32 {_registers('next', first + 4 * i, 4)}, [at]; add.s64 at, at, $1;"
        )
    return instruction(text + "}", "ll")


def stash(distance: int) -> Any:
    """Write the eight rows that `fetch` has read to shared memory, at this distance."""
    store = "st.shared.v4.b32 [$0+{}], {};"
    return instruction(
        "".join(store.format(i * distance, _registers("next", 4 * i, 4)) for i in range(8)), "r"
    )


def store_sums(columns: int) -> Any:
    """Round and store a lane's share of 64 rows, given its address and that of eight rows below."""
    text = "{ .reg .b64 at; .reg .b16 low, high; .reg .b32 pair; mov.b64 at, $0;"
    for eighth in range(8):
        for column in range(columns // 8):
            i = eighth // 2 * columns // 2 + 4 * column + eighth % 2 * 2
            text += f"cvt.rn.f16.f32 low, sum{i}; cvt.rn.f16.f32 high, sum{i + 1};"
            text += f"mov.b32 pair, {{low, high}}; st.global.b32 [at+{16 * column}], pair;"
        text += "add.s64 at, at, $1;"
    return instruction(text + "}", "ll")


# Compute capability 8.0

# Start a copy from global to shared memory that bypasses the registers.
copy_16_bytes = instruction("cp.async.cg.shared.global.L2::128B [$0], [$1], 16;", "rl")
commit_copies = instruction("cp.async.commit_group;")
wait_for_older_copies = instruction("cp.async.wait_group 1;")
wait_for_all_copies = instruction("cp.async.wait_all;")

# Compute capability 9.0

# The next kernel may set itself up while this one runs, but must wait before it touches memory.
let_next_kernel_start = instruction("griddepcontrol.launch_dependents;")
wait_for_last_kernel = instruction("griddepcontrol.wait;")
# The block's rank, from an address of its own: numba-cuda-mlir lets no special register be named.
place_in_cluster = instruction("getctarank.shared::cluster.u32 $0, $1;", "r", gives=True)
divide = instruction("div.u32 $0, $1, $2;", "rr", gives=True)
# Wait until this block has set up its barriers.
sync_barriers = instruction("fence.mbarrier_init.release.cluster; bar.sync 0;")
# Wait for every thread of the cluster.
meet_cluster = instruction("barrier.cluster.arrive.relaxed; barrier.cluster.wait;")
# Barrier 0 is the block's, so a warpgroup takes the one after its number.
sync_group = instruction("{ .reg .b32 ours; add.u32 ours, $0, 1; bar.sync ours, 128; }", "r")
# Make this thread's writes to shared memory visible to the copy engine (TMA).
_PUBLISH = "fence.proxy.async.shared::cta;"
publish = instruction(_PUBLISH)
# A warpgroup lends registers, so that each thread of two others can have more than its even share.
lend_registers = instruction("setmaxnreg.dec.sync.aligned.u32 40;")
take_registers = instruction("setmaxnreg.inc.sync.aligned.u32 232;")
prefetch_map = instruction(_with_map("$0", _once("prefetch.tensormap [map];")), "r")


def init_barriers(count: int) -> Any:
    """A barrier's phase ends after its number of arrivals, once the bytes it expects have come."""
    init = "@one mbarrier.init.shared::cta.b64 [$0+{}], $1;"
    text = "".join(init.format(BARRIER_BYTES * i) for i in range(count))
    return instruction(f"{{ .reg .pred one; elect.sync _|one, -1; {text} }} {_PUBLISH}", "rr")


expect_bytes = instruction(_once("mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;"), "rr")
# Arrive at the barrier of one block of this cluster.
arrive = instruction(
    "{ .reg .b32 there; mapa.shared::cluster.u32 there, $0, $1; "
    "mbarrier.arrive.shared::cluster.b64 _, [there]; }",
    "rr",
)
# Wait until the barrier's phase of this parity has ended.
wait = instruction(
    "{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], $1; "
    "@!done bra AGAIN; }",
    "rr",
)


_LOAD = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
# Have the copy engine fetch a tile, and tell a barrier.
load_tile = instruction(_with_map("$1", _once(f"{_LOAD} [$0], [map, {{$2, $3}}], [$4];")), "rrrrr")
# The same for each block in a mask.
load_tile_for = instruction(
    _with_map(
        "$1",
        ".reg .b16 mask; cvt.u16.u32 mask, $5;"
        + _once(f"{_LOAD}.multicast::cluster [$0], [map, {{$2, $3}}], [$4], mask;"),
    ),
    "rrrrrr",
)
# Have the copy engine write a tile out, as a group of its own.
_STORE = "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group"
store_tile = instruction(
    _with_map("$0", _once(f"{_STORE} [map, {{$1, $2}}], [$3];") + "cp.async.bulk.commit_group;"),
    "rrrr",
)


def wait_for_stores(pending: int) -> Any:
    """Wait until all but so many tiles have been read from shared memory."""
    return instruction(f"cp.async.bulk.wait_group.read {pending};")


wait_for_all_stores = wait_for_stores(0)

DESCRIPTOR_UNIT, _UNIT_SHIFT, _ADDRESS_BITS, _SWIZZLE_128_BYTES = 16, 4, 14, 1 << 30
# A place as `wgmma` takes it: within this block's shared memory, and in those units.
descriptor_address = instruction(
    f"bfe.u32 $0, $1, {_UNIT_SHIFT}, {_ADDRESS_BITS};", "r", gives=True
)


def wgmma(width: int, span: int) -> Any:
    """Start a @ b.T over a warpgroup, for swizzled tiles of 64 by 64 and `width` by 64.

    It takes their `descriptor_address`es, and adds to the sums, unless the third argument is 0.
    One instruction covers `span` columns.
    """
    # A descriptor's upper half.
    layout = _SWIZZLE_128_BYTES | QUARTER * ROW_BYTES // DESCRIPTOR_UNIT
    text = "{ .reg .pred adds; .reg .b32 a, b; .reg .b64 left, right; setp.ne.u32 adds, $2, 0;"
    text += "wgmma.fence.sync.aligned;"
    for k, first in itertools.product(range(DEPTH // SQUARE), range(0, width, span)):
        text += f"add.u32 a, $0, {k * SQUARE_BYTES // DESCRIPTOR_UNIT};"
        text += f"add.u32 b, $1, {(k * SQUARE_BYTES + first * ROW_BYTES) // DESCRIPTOR_UNIT};"
        text += f"mov.b64 left, {{a, {layout}}}; mov.b64 right, {{b, {layout}}};"
        text += f"wgmma.mma_async.sync.aligned.m64n{span}k16.f32.f16.f16 "
        sums = _registers("sum", first // 2, span // 2)
        text += f"{sums}, left, right, {1 if k else 'adds'}, 1, 1, 0, 0;"
    return instruction(text + "wgmma.commit_group.sync.aligned; }", "rrr")


wait_for_older_wgmma = instruction("wgmma.wait_group.sync.aligned 1;")
wait_for_all_wgmma = instruction("wgmma.wait_group.sync.aligned 0;")


def store_halves(width: int, transposed: bool = False) -> Any:
    """Round and store a warp's 16 rows of one piece of 64 columns, swizzled, as four squares.

    Each lane names a row of the first square. The last piece ends where the tile does.
    """
    store = f"stmatrix.sync.aligned.m8n8.x4{'.trans' if transposed else ''}.shared.b16"
    text = "{ .reg .pred other; .reg .b32 at, pair<4>;"
    for piece, column in enumerate([*range(0, width - PIECE, PIECE), width - PIECE]):
        text += f"setp.ne.u32 other, $1, {piece}; @other bra.uni AFTER{piece};"
        for square in range(PIECE // SQUARE):
            if transposed:
                text += f"add.u32 at, $0, {square * SQUARE * ROW_BYTES};"
            else:
                text += f"xor.b32 at, $0, {square * SQUARE_BYTES};"
            for pair in range(4):  # a thread has two sums of each quarter
                low = (column + square * SQUARE) // 2 + 2 * pair
                text += f"cvt.rn.f16x2.f32 pair{pair}, sum{low + 1}, sum{low};"
            text += f"{store} [at], {_registers('pair', 0, 4)};"
        text += f"bra.uni DONE; AFTER{piece}:"
    return instruction(text + "DONE: }", "rr")


_WARP_CHUNKS_BYTES = WARP_THREADS * CHUNK_BYTES
_MINUS_ZERO = "0f80000000"  # to which any number can be added without a change


def give_sums(width: int) -> Any:
    """Write a thread's sums to another block of this cluster, and tell a barrier there."""
    store = "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32"
    store += " [there+{}], {}, [barrier];"
    text = "{ .reg .b32 there, barrier; mapa.shared::cluster.u32 there, $0, $1;"
    text += "mapa.shared::cluster.u32 barrier, $2, $1;"
    for i in range(width // 8):
        text += store.format(_WARP_CHUNKS_BYTES * i, _registers("sum", 4 * i, 4))
    return instruction(text + "}", "rrr")


def add_sums(width: int) -> Any:
    """Add those that other blocks have given, in the order in which they lie between two places.

    Unless the third place is 0, the thread's own first change places with the sums there. That is
    a turn of the same loop, since a branch or an unrolled loop would spill registers.
    """
    text = "{ .reg .f32 given<4>; .reg .b32 at, next; .reg .pred swaps, more;"
    text += "setp.ne.u32 swaps, $2, 0; mov.b32 next, $0;"
    text += "NEXT: selp.b32 at, $2, next, swaps;"
    for i in range(width // 8):
        place = f"[at+{_WARP_CHUNKS_BYTES * i}]"
        text += f"ld.shared.v4.f32 {_registers('given', 0, 4)}, {place};"
        text += f"@swaps st.shared.v4.f32 {place}, {_registers('sum', 4 * i, 4)};"
        for j, name in enumerate(f"sum{4 * i + j}" for j in range(4)):
            text += f"@swaps mov.f32 {name}, {_MINUS_ZERO}; add.f32 {name}, {name}, given{j};"
    text += f"@!swaps add.u32 next, next, {_WARP_CHUNKS_BYTES * width // 8}; mov.pred swaps, 0;"
    return instruction(text + "setp.ne.u32 more, next, $1; @more bra.uni NEXT; }", "rrr")
