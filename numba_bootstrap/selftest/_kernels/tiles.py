"""The tiles that the `wgmma` kernel can be built for, and how each fills shared memory."""

from __future__ import annotations

from typing import Any, NamedTuple

from .layout import QUARTER, ROW_BYTES, WORD_BYTES

GROUP_ROWS, WARP_ROWS = 64, 16  # of a tile, for a warpgroup and for each of its warps
GROUP_THREADS, GROUP_SHIFT = 128, 7  # of a warpgroup
PIECE = 64  # a warpgroup sends its results off in squares of this side
PIECE_BYTES = PIECE * ROW_BYTES
_ROOM = 226 * 1024  # what Hopper gives a block, less the barriers
_FEW_STAGES, _MOST_STAGES = 4, 8
_WIDEST_SPAN = 256  # of one `wgmma`, and of one copy


def ceiling(count: int, each: int) -> int:
    """How many of `each` it takes to hold `count`."""
    return -(-count // each)


class Tile(NamedTuple):
    """A block's part of C, and the number of steps whose inputs it holds at once."""

    height: int
    width: int
    stages: int

    @property
    def groups(self) -> int:
        """The warpgroups that multiply."""
        return self.height // GROUP_ROWS

    @property
    def is_wide(self) -> bool:
        """Whether it takes two `wgmma`s side by side, whose sums need the producer's registers."""
        return self.width > _WIDEST_SPAN

    @property
    def span(self) -> int:
        """The columns that are multiplied, or copied, in one go."""
        return self.width // 2 if self.is_wide else self.width

    @property
    def stage_bytes(self) -> int:
        """The inputs of one step."""
        return (self.height + self.width) * ROW_BYTES

    @property
    def strip_bytes(self) -> int:
        """The sums of one warp."""
        return WARP_ROWS * self.width * WORD_BYTES

    @property
    def pieces(self) -> int:
        """Where they do not divide the width, the last overlaps the one before it."""
        return ceiling(self.width, PIECE)

    @property
    def buffers(self) -> int:
        """How many pieces a warpgroup can have on their way out, in the room that is left."""
        room = _ROOM - self.stages * self.stage_bytes
        return min(self.pieces, room // (self.groups * PIECE_BYTES))


def _deepest(height: int, width: int) -> Tile:
    """With as many stages as leave room for two buffers, so that one fills while the other goes.

    Where the stages are few, one more of them is worth more than the second buffer.
    """
    for stages in range(_MOST_STAGES, 0, -1):
        tile = Tile(height, width, stages)
        if tile.buffers >= (1 if stages <= _FEW_STAGES else min(tile.pieces, 2)):
            break
    return tile


# With wider ones, registers spill. A wide tile of 64 rows would fetch too much for its work.
_WIDTHS = {
    64: range(PIECE, 257, QUARTER),
    128: (*range(PIECE, 257, QUARTER), *range(272, 337, 2 * QUARTER)),
    192: range(PIECE, 193, QUARTER),
}
TILES = tuple(_deepest(height, width) for height, widths in _WIDTHS.items() for width in widths)

# The self-test compiles one tile. With it, these ways reach all of its code: a tile larger than M;
# a transposed product with a split; and more tiles than an H100 has blocks.
CHECKED_TILE = next(tile for tile in TILES if tile[:2] == (128, 256))
CHECKED_WAYS: dict[tuple[int, int, int], dict[str, Any]] = {
    (100, 264, 40): {},
    (600, 512, 640): {"transposed": True, "across": 2, "parts": 2},
    (2400, 2056, 136): {"down": 2},
}
