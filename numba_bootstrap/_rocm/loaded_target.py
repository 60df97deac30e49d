"""A ROCm target that this process has loaded, as the repairs see it."""

import os
from functools import cached_property

from .._core.errors import BootstrapError
from .._core.loader import load_with_needs
from .._faults.rocm import MISSING_DEPENDENCY
from .._faults.settings import UNKNOWN_TARGET, too_late
from .._runtime.attachment import Attachment
from .._runtime.repair import Repair, backends_repairs
from . import hip_plan
from .discovery import VARIABLES
from .link.comgr import Comgr
from .plan import LABELS
from .planner import make_plan
from .registry import REPAIRS
from .target import RocmTarget

PATHS = "rocm.bindings.util.paths"  # the module in which numba-hip's bindings seek their libraries


class Rocm(Attachment):
    """The first argument of every ROCm repair: the target and its plan."""

    def __init__(self, to: Attachment, target: RocmTarget) -> None:
        super().__init__(to.session, to.host, to.package, to.late, to.patches)
        self.target, self.plan = target, make_plan(to.host)
        self.llvm = ""  # the library that takes the place of the one in numba-hip's bindings

    def library(self, name: str) -> str:
        """The library that numba-hip's bindings take for a name such as "amd_comgr"."""
        return os.fsdecode(self.target.load(PATHS).get_library_path(name))

    @cached_property
    def comgr(self) -> Comgr:
        return Comgr(self.library("amd_comgr"))

    def works_around(self, repair: Repair, what: str) -> None:
        """As `applied`, for a repair that AMD does not support. Strict mode refuses it."""
        finding = hip_plan.workaround(self.plan.facts, self.plan.root)
        if self.session.strict:
            raise BootstrapError(str(finding))
        self.session.record([finding])
        self.applied(repair, what)

    def preload(self) -> None:
        """Load the target's libraries, and those that they need, without LD_LIBRARY_PATH."""
        parts, wanted = self.plan.parts, self.target.preloads(self.host, self.late)
        for path in filter(os.path.isabs, (parts[kind].path for kind in wanted if kind in parts)):
            try:
                load_with_needs(path, self.plan.facts.library_folders)
            except OSError as error:
                text = f"{os.path.basename(path)} does not load: {error}"
                self.session.record([MISSING_DEPENDENCY.seen(text, path)])


def attach(to: Attachment, target: RocmTarget) -> Rocm:
    """Load the libraries of a target that is loading, and put its repairs in place."""
    rocm, runtime = Rocm(to, target), target.needs[0]
    rocm.preload()
    if to.late and VARIABLES.get(runtime) in to.session.variables.values:
        to.session.record([too_late(f"{target.name} looked for the {LABELS[runtime]}")])
    if target.is_hygons:
        text = f"This {target.name} is not upstream's: it gets variables and preloading"
        to.session.record([UNKNOWN_TARGET.seen(f"{text}, and no patch.", fix="")])
    files = [file for file, trait in REPAIRS.items() if target.has(trait)]
    rocm.apply(*backends_repairs("rocm", files))
    return rocm
