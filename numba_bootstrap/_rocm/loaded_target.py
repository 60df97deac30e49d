"""A ROCm target that this process has loaded, as the repairs see it."""

from __future__ import annotations

import os

from .._core.loader import load_with_needs
from .._faults.rocm import MISSING_DEPENDENCY
from .._runtime.attachment import Attachment
from .planner import make_plan
from .target import RocmTarget


class Rocm(Attachment):
    """The first argument of every ROCm repair: the target and its plan."""

    def __init__(self, to: Attachment, target: RocmTarget) -> None:
        super().__init__(to.session, to.host, to.package, to.late, to.patches)
        self.target, self.plan = target, make_plan(to.host)

    def preload(self) -> None:
        """Load the target's libraries, and those that they need, without LD_LIBRARY_PATH."""
        parts, wanted = self.plan.parts, self.target.preloads(self.host, self.late)
        for path in filter(os.path.isabs, (parts[w].path if w in parts else w for w in wanted)):
            try:
                load_with_needs(path, self.plan.facts.library_folders)
            except OSError as error:
                text = f"{os.path.basename(path)} does not load: {error}"
                self.session.record([MISSING_DEPENDENCY.seen(text, path)])
