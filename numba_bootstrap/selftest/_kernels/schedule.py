"""A way to cut one GEMM into jobs for the `wgmma` kernel."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from .layout import DEPTH
from .tiles import Tile, ceiling

# A job is a tile's corner; where in K it starts; its steps, which are none after a block's last
# job; and the place in which the parts of a split tile add up their sums.
JOB = np.dtype([(name, np.int32) for name in ("top", "left", "start", "steps", "place")])
NOT_SPLIT = -1


class Schedule(NamedTuple):
    """In each round, each cluster of blocks takes a patch of neighbouring tiles.

    If `transposed`, the kernel computes B @ A.T, so that a tile's width runs along M. That helps
    since widths come in finer steps than heights. `size` is then N, M, K.
    """

    size: tuple[int, int, int]
    multiprocessors: int  # that such clusters can use
    tile: Tile
    transposed: bool = False
    down: int = 1  # the blocks of a cluster, 1 or 2 in each direction
    across: int = 1
    parts: int = 1  # into which K is split, for the patches that are too few to fill a round

    @property
    def cluster(self) -> int:
        """The number of blocks in a cluster."""
        return self.down * self.across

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
    def split_patches(self) -> int:
        """The number of patches whose K is split."""
        return self.patches % self.slots if self.parts > 1 else 0

    @property
    def split_tiles(self) -> int:
        """The tiles of those patches. Each has a place for its sums."""
        return self.split_patches * self.cluster

    @property
    def steps(self) -> int:
        """The number of steps along K for a whole tile."""
        return ceiling(self.size[2], DEPTH)

    @property
    def turns(self) -> int:
        """The patches and the parts of patches that are handed out."""
        return self.patches + self.split_patches * (self.parts - 1)

    @property
    def rounds(self) -> int:
        """The most jobs that one block has."""
        return ceiling(self.turns, self.slots)

    @property
    def blocks(self) -> int:
        """All that fit, if the last round is split; else as few as finish in that many rounds."""
        if self.parts > 1:
            return min(self.turns, self.slots) * self.cluster
        return ceiling(self.turns, self.rounds) * self.cluster

    def jobs(self) -> Any:
        """One for each block in each round, and then a round of zeros."""
        jobs = np.repeat(self._turns(), self.cluster)
        rank = np.arange(len(jobs)) % self.cluster
        top = jobs["top"] + rank % self.down * self.tile.height
        left = jobs["left"] + rank // self.down * self.tile.width
        # The copy engine is slow to make up rows beyond the edge, so the last tiles overlap.
        jobs["top"] = np.minimum(top, max(self.size[0] - self.tile.height, 0))
        jobs["left"] = np.minimum(left, max(self.size[1] - self.tile.width, 0))
        jobs["place"] += np.where(jobs["place"] == NOT_SPLIT, 0, rank)
        return np.concatenate([jobs, np.zeros(self.blocks, JOB)])

    def _turns(self) -> Any:
        """The jobs of each cluster's first block."""
        height, width = self.patch
        # Bands are walked to and fro. A round covers a square, whose inputs stay in the L2 cache.
        band = max(round(math.sqrt(self.blocks / self.cluster * width / height)), 1)
        row, column = np.indices(self.grid).reshape(2, -1)
        order = np.lexsort((np.where(row // band % 2, -column, column), row // band))
        patches = np.zeros(self.patches, JOB)
        patches["top"], patches["left"] = row[order] * height, column[order] * width
        patches["steps"], patches["place"] = self.steps, NOT_SPLIT

        whole, split = np.split(patches, [self.patches - self.split_patches])
        split["place"] = np.arange(len(split)) * self.cluster
        parts = np.tile(split, self.parts)
        edges = np.arange(self.parts + 1) * self.steps // self.parts
        parts["start"] = np.repeat(edges[:-1] * DEPTH, len(split))
        parts["steps"] = np.repeat(np.diff(edges), len(split))
        return np.concatenate([whole, parts])
