"""Ignores Numba's settings that cannot work here. https://github.com/numba/numba/issues/8977

A setting may come from a variable, or from an assignment to `numba.config` at any time. So each is
looked at as the target loads, and again where the target reads it.
"""

import os
from typing import Any, Callable

from ..._core.host import boolean
from ..._faults import Fault, FixedBy
from ..._faults.settings import INVALID_SETTING
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..._runtime.target import Trait
from ..discovery import gpus, traits
from ..loaded_target import Cuda, has

OLD_SETTING = Fault("old-setting", fixed_by=FixedBy.IMPORT,
    cause="A setting left over from an old fix needs a package that is not installed.",
    fix="ignores it with one warning, and fits the toolkit to the driver its own way",
    errors=("Minor version compatibility requires ptxcompiler and cubinlinker",
            "requires the pynvjitlink package", "Use CUDA_ENABLE_PYNVJITLINK for CUDA",
            "nvJitLink requires the NVIDIA CUDA bindings", "Failed to use memory manager from",
            "Enabling pynvjitlink requires CUDA 12"))  # fmt: skip


class _Setting(Repair):
    """One setting. `objection(cuda, value)` says why a value that is set cannot work."""

    def __init__(
        self, name: str, default: object, objection: Callable[[Cuda, Any], str], *read_by: Trait
    ) -> None:
        def is_read(cuda: Cuda) -> bool:
            return not read_by or any(map(cuda.target.has, read_by))

        super().__init__(OLD_SETTING, is_read, needed=lambda cuda: bool(self.objection(cuda)))
        self._name, self._default, self._objection = name, default, objection

    def _value(self, cuda: Cuda) -> Any:
        """Some releases of numba-cuda put a setting into `config` only as they load."""
        given = boolean(cuda.host.get(f"NUMBA_{self._name}"))
        return getattr(cuda.config, self._name, given or self._default)

    def objection(self, cuda: Cuda) -> str:
        """Why the setting cannot work as it stands; empty where it can."""
        value = self._value(cuda)
        return self._objection(cuda, value) if value and value != self._default else ""

    def check_at(self, module: str, name: str, where: Any = None) -> None:
        """Check the setting again before each call of a function that reads it."""

        @self.wraps(module, name, where)
        def check_first(cuda: Cuda, original: Original) -> Any:
            self.check(cuda)
            return original()

    def check(self, cuda: Cuda) -> None:
        """Ignore the setting, with one warning, if it cannot work."""
        session, variable, why = cuda.session, f"NUMBA_{self._name}", self.objection(cuda)
        if not why:
            return
        if variable in os.environ:
            text, fix = f"{variable}={os.environ[variable]}", f"unset {variable}"
            session.variables.ignore(variable)
        else:
            text = f"numba.config.{self._name} = {self._value(cuda)!r}"
            fix = "remove that assignment"
        session.patches.set(cuda.config, self._name, self._default)
        session.record([INVALID_SETTING.seen(f"{text}: {why}. It is ignored.", fix=fix)])
        cuda.applied(self, "settings that cannot work here are ignored")


def _against_compatibility(cuda: Cuda, value: Any) -> str:
    if not (cuda.can_import("ptxcompiler") and cuda.can_import("cubinlinker")):
        return "ptxcompiler and cubinlinker are not installed"
    has_successor = cuda.target.has(traits.READS_PYNVJITLINK)
    too_new = has_successor and gpus.ask(cuda.driver.path).cuda >= (12,)
    return "it serves only drivers for CUDA 11" if too_new else ""


def _against_pynvjitlink(cuda: Cuda, value: Any) -> str:
    if cuda.target.has(traits.REFUSES_PYNVJITLINK):
        return "" if cuda.target.uses_bindings or cuda.late else "it needs cuda-python"
    return "" if cuda.can_import("pynvjitlink") else "pynvjitlink is not installed"


def _against_manager(cuda: Cuda, module: str) -> str:
    return "" if cuda.can_import(module) else f"{module} is not installed"


def _against_driver(cuda: Cuda, path: str) -> str:
    is_assigned = path not in ("0", True, os.environ.get("NUMBA_CUDA_DRIVER"))
    return "that is no file" if is_assigned and not os.path.isfile(path) else ""


_MVC = "CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY"
COMPATIBILITY = _Setting(_MVC, False, _against_compatibility, traits.READS_COMPATIBILITY)
PYNVJITLINK = _Setting(
    "CUDA_ENABLE_PYNVJITLINK",
    False,
    _against_pynvjitlink,
    traits.READS_PYNVJITLINK,
    traits.REFUSES_PYNVJITLINK,
)
MEMORY_MANAGER = _Setting("CUDA_MEMORY_MANAGER", "default", _against_manager)
DRIVER = _Setting("CUDA_DRIVER", "", _against_driver)

COMPATIBILITY.reads("config", _MVC)
COMPATIBILITY.check_at(".cudadrv.driver", "*.new")
PYNVJITLINK.check_at(".decorators", "jit", where=has(traits.READS_PYNVJITLINK))
PYNVJITLINK.check_at(".cudadrv.driver", "*.new", where=has(traits.READS_PYNVJITLINK))
MEMORY_MANAGER.reads("config", "CUDA_MEMORY_MANAGER")
MEMORY_MANAGER.check_at(".cudadrv.driver", "_ensure_memory_manager")
COMPATIBILITY.before()(COMPATIBILITY.check)
PYNVJITLINK.before()(PYNVJITLINK.check)
DRIVER.before()(DRIVER.check)
