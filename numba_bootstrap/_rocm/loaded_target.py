"""A ROCm target in this process: it gathers the facts, and holds the plan for the repairs."""

from __future__ import annotations

import os
from typing import Iterable

from .._core import files
from .._core.host import Host
from .._faults import Finding
from .._faults.rocm import MISSING_DEPENDENCY
from .._faults.settings import invalid_setting
from .._runtime.attachment import Attachment
from . import discovery
from .plan import Plan, choose

CAPTURED_ERRORS = "NUMBA_CAPTURED_ERRORS"


def decide(host: Host) -> tuple[discovery.Inventory, Plan]:
    """Discover, and plan. Of the variables, the plan keeps those that have to change."""
    found = discovery.discover(host)
    plan = choose(found)
    variables = {
        name: path
        for name, path in plan.variables.items()
        if not files.same_file(path, host.environ.get(name, ""))
    }
    libclang = discovery.VARIABLES[discovery.Kind.LIBCLANG]
    as_typed = host.environ.get(discovery.LIBCLANG_FOLDER, "")
    if libclang not in host.environ and discovery.libclang_in([as_typed] if as_typed else []):
        variables.pop(libclang, None)  # numba.hip reads the user's folder by itself
    if found.dtk_numba and host.environ.get(CAPTURED_ERRORS) not in ("old_style", "new_style"):
        variables[CAPTURED_ERRORS] = "new_style"
    return found, plan._replace(variables=variables)


def warnings(host: Host, plan: Plan) -> list[Finding]:
    """One for each variable that is ignored."""
    reasons, folder = dict(plan.ignored), discovery.LIBCLANG_FOLDER
    if host.get(folder) and not discovery.libclang_in(host.named(folder)):
        reasons[folder] = "no libclang is there"
    return [invalid_setting(host, name, why) for name, why in reasons.items()]


class Rocm(Attachment):
    """What ROCm's repairs are handed."""

    def __init__(self, to: Attachment) -> None:
        super().__init__(to.session, to.host, to.package, to.late, to.patches)
        self.found, self.plan = decide(to.host)

    def preload(self, kinds: Iterable[str], *more: str) -> None:
        """Load libraries, and those that they need, without LD_LIBRARY_PATH."""
        from .._core.loader import load_with_needs

        paths = [self.plan.parts[kind].path for kind in kinds if kind in self.plan.parts]
        for path in filter(os.path.isabs, [*paths, *more]):
            try:
                load_with_needs(path, self.found.library_folders)
            except OSError as error:
                text = f"{os.path.basename(path)} does not load: {error}"
                self.session.record([MISSING_DEPENDENCY.seen(text, path)])
