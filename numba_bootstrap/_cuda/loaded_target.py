"""A CUDA target that this process has loaded, as the repairs see it."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from types import FrameType, SimpleNamespace
from typing import Any, Callable

from .._core import files, loader, log, packages
from .._core.versions import Version, numbers
from .._runtime.attachment import Attachment
from .._runtime.repair import backends_repairs
from .._runtime.target import Trait
from . import switches
from .discovery import driver, gpus
from .discovery.target import CudaTarget
from .planner import Planner
from .registry import ALWAYS, GPU, NEW_PYTHON, REPAIRS, WINDOWS


class Cuda(Attachment):
    """The first argument of every CUDA repair: the target, its driver and its plan."""

    def __init__(self, to: Attachment, target: CudaTarget) -> None:
        super().__init__(to.session, to.host, to.package, to.late, to.patches)
        self.target, self.label, self.names = target, target.label, target.names
        self.driver = driver.find(to.host, versioned_first=target.uses_bindings)
        self.unlisted: set[Version] = set()  # architectures that we have taken off Numba's list
        self.handed_out: set[str] = set()  # the paths that we have put in Numba's search
        self.planner = Planner(to.session, to.host, target, self._ask_driver, self.early_nvvm)
        self.plan, self.plan_with = self.planner.plan, self.planner.plan_with

    @property
    def config(self) -> Any:
        """The target's settings; none, until it has read them."""
        return sys.modules.get(self.target.config) or SimpleNamespace()

    @property
    def errors(self) -> Any:
        """The target's module of exceptions."""
        return import_module(self.module(".cudadrv.error"))

    @property
    def is_switched_off(self) -> bool:
        """Whether the user has turned the target off."""
        return bool(getattr(self.config, "DISABLE_CUDA", switches(self.host)["NUMBA_DISABLE_CUDA"]))

    @property
    def is_simulated(self) -> bool:
        """Whether Numba's simulator stands in for the GPU."""
        default = switches(self.host)["NUMBA_ENABLE_CUDASIM"]
        return bool(getattr(self.config, "ENABLE_CUDASIM", default))

    def module(self, name: str) -> str:
        """The full name of a hook's module. "config" is the one with the target's settings."""
        return self.target.config if name == "config" else super().module(name)

    def version(self, distribution: str) -> Version:
        """The installed version of a package, by its record; empty if it has none."""
        return numbers(packages.versions(self.host.path, distribution).get(distribution, ""))

    def owns(self, frame: FrameType) -> bool:
        """Whether this frame runs the target's own code."""
        return files.lies_in(frame.f_globals.get("__file__") or "", self.target.folder)

    def can_import(self, module: str) -> bool:
        """Whether a module is installed."""
        try:
            return find_spec(module) is not None
        except ValueError:
            return bool(module)  # imported already, without a spec
        except ImportError:
            return False

    def settled_driver(self) -> driver.DriverFile:
        """Load the driver, as Numba is about to, and return the file that the system chose."""
        self.driver = driver.settled(self.host, self.driver, self.target.uses_bindings)
        return self.driver

    def _ask_driver(self) -> gpus.Driver:
        if self.is_switched_off or gpus.is_all_declared(self.host):
            return gpus.Driver()
        return gpus.ask(self.settled_driver().path)

    @property
    def held_nvvm(self) -> Any:
        """The libNVVM that the target has opened, if it has."""
        nvvm = getattr(sys.modules.get(self.module(".cudadrv.nvvm")), "NVVM", None)
        return getattr(getattr(nvvm, "_NVVM__INSTANCE", None), "driver", None)

    def early_nvvm(self) -> str:
        """The libNVVM that the target loaded before our import, if it did."""
        held = self.held_nvvm
        if not self.late:
            return ""
        if held is not None and os.path.isabs(held._name):
            return str(held._name)
        if held is not None or self.target.uses_pathfinder:
            return loader.loaded(self.host, "libnvvm.so.4", "nvvm64_40_0.dll")
        return ""


def has(trait: Trait) -> Callable[[Cuda], bool | None]:
    """The question whether the target has this trait."""
    return lambda cuda: cuda.target.has(trait)


def planned(*traits_needed: Trait) -> Callable[[Cuda], bool | None]:
    """As `has`, for a repair that follows the plan. That needs a target that is recognised."""

    def question(cuda: Cuda) -> bool | None:
        if any(cuda.target.has(trait) is False for trait in traits_needed):
            return False
        return cuda.target.recognised or None

    return question


def files_for(cuda: Cuda) -> list[str]:
    """The files of repairs whose rows apply to this target."""
    is_real = not cuda.is_simulated
    applies = {ALWAYS: True, GPU: is_real, WINDOWS: is_real and cuda.host.windows}
    applies[NEW_PYTHON] = is_real and sys.version_info >= (3, 14)
    return [
        file
        for file, (when, trait) in REPAIRS.items()
        if applies.get(when) and (trait is None or cuda.target.has(trait) is not False)
    ]


def attach(to: Attachment, target: CudaTarget) -> Cuda:
    """Put the repairs in place for a target that is loading."""
    cuda = Cuda(to, target)
    log.debug("target: %s, in %s", target.label, target.folder)
    if () < target.numba < target.oldest_numba:
        why = f"{cuda.label} is older than any release that it knows"
        codes = (repair.code for repair in backends_repairs("cuda"))
        to.session.incompatible.update(dict.fromkeys(codes, why))
        return cuda
    if not target.recognised and getattr(sys, "frozen", False):
        from .._faults.packages import FROZEN

        to.session.record([FROZEN.seen()])
    if not (cuda.is_simulated or cuda.is_switched_off):
        to.session.record([*cuda.driver.findings, *cuda.planner.check_settings()])
    cuda.apply(*backends_repairs("cuda", files_for(cuda)))
    if not cuda.is_simulated and cuda.early_nvvm():
        cuda.plan()  # no search will come that would make us look, and warn
    return cuda
