"""A way to cut one GEMM into jobs for the `wgmma` kernel."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from .layout import DEPTH, QUARTER
from .tiles import GROUP_ROWS, WARP_ROWS, Tile, ceiling

# A job is a tile's corner; where in K it starts; and its steps, which are none after the last job.
JOB = np.dtype([(name, np.int32) for name in ("top", "left", "start", "steps")])


class Schedule(NamedTuple):
    """In each round, each cluster of blocks takes a patch of neighbouring tiles.

    If `transposed`, the kernel computes B @ A.T, so that a tile's width runs along M. That helps
    since widths come in finer steps than heights. `size` is then N, M, K.
    """

    size: tuple[int, int, int]
    multiprocessors: int  # that such clusters can use
    tile: Tile
    transposed: bool = False
    down: int = 1  # the tiles of a patch, 1, 2 or 4 in each direction
    across: int = 1
    parts: int = 1  # into which K is split. With several, each cluster has only one patch

    @property
    def cluster(self) -> int:
        """The number of blocks in a cluster."""
        return self.down * self.across * self.parts

    @property
    def slots(self) -> int:
        """The clusters that can run at once."""
        return self.multiprocessors // self.cluster

    @property
    def patch(self) -> tuple[int, int]:
        """The height and width of the part of C that a cluster computes."""
        return self.tile.height * self.down, self.tile.width * self.across

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of patches."""
        return ceiling(self.size[0], self.patch[0]), ceiling(self.size[1], self.patch[1])

    @property
    def patches(self) -> int:
        """The number of patches that cover C."""
        return math.prod(self.grid)

    @property
    def steps(self) -> int:
        """The number of steps along K for a whole tile."""
        return ceiling(self.size[2], DEPTH)

    @property
    def shares(self) -> tuple[int, int, int]:
        """The rows in one copy: of A, of B, and of B for the block that is lowest in its patch.

        Eight rows are swizzled together, so the lowest block also takes those that are left over.
        """
        height, width, _ = self.tile
        of_b = width // self.down // QUARTER * QUARTER
        last_of_b = width - (self.down - 1) * of_b
        if self.down == 1:
            of_b = last_of_b = self.tile.span
        return height // self.across, of_b, last_of_b

    @property
    def gathered_bytes(self) -> int:
        """The most that a block takes in from the other parts."""
        rows = GROUP_ROWS if self.transposed else WARP_ROWS  # that one part must send together
        strips = ceiling(self.tile.height // rows, self.parts) * rows // WARP_ROWS
        return strips * (self.parts - 1) * self.tile.strip_bytes

    @property
    def is_possible(self) -> bool:
        """Whether such clusters can run, each part has a step, and their sums have room."""
        has_room = self.gathered_bytes <= self.tile.stages * self.tile.stage_bytes
        return self.slots > 0 and self.parts <= self.steps and has_room

    @property
    def rounds(self) -> int:
        """The most jobs that one block has."""
        return 1 if self.parts > 1 else ceiling(self.patches, self.slots)

    @property
    def blocks(self) -> int:
        """As few as finish in that many rounds."""
        return ceiling(self.patches, self.rounds) * self.cluster

    def jobs(self) -> Any:
        """One for each block in each round, and then a round of zeros."""
        (rows, columns), (height, width, _) = self._walk(), self.tile
        patch, part, right, lower = np.indices((self.patches, self.parts, self.across, self.down))
        top, left = rows[patch] * self.down + lower, columns[patch] * self.across + right
        edges = np.arange(self.parts + 1) * self.steps // self.parts
        jobs = np.zeros(patch.shape, JOB)
        # The copy engine is slow to make up rows beyond the edge, so the last tiles overlap.
        jobs["top"] = np.minimum(top * height, max(self.size[0] - height, 0))
        jobs["left"] = np.minimum(left * width, max(self.size[1] - width, 0))
        jobs["start"], jobs["steps"] = edges[part] * DEPTH, np.diff(edges)[part]
        return np.concatenate([jobs.ravel(), np.zeros(self.blocks, JOB)])

    def _walk(self) -> tuple[Any, Any]:
        """The row and the column of each patch, in their order."""
        (height, width), (row, column) = self.patch, np.indices(self.grid).reshape(2, -1)
        if self.rounds == 1:  # neighbours read the same rows of the larger input
            order = np.argsort(row if self.size[0] >= self.size[1] else column, kind="stable")
            return row[order], column[order]
        # Bands are walked to and fro. A round covers a square, whose inputs stay in the L2 cache.
        band = max(round(math.sqrt(self.blocks / self.cluster * width / height)), 1)
        order = np.lexsort((np.where(row // band % 2, -column, column), row // band))
        return row[order], column[order]
