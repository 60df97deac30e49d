"""Has nvJitLink do the work of Numba's linker, so that the driver gets machine code, not PTX."""

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Instead, Repair
from ..discovery import facts, traits
from ..loaded_target import Cuda, has, planned

NEEDS_ASSEMBLER = Fault(facts.ASSEMBLER, fixed_by=FixedBy.IMPORT,
    cause="libNVVM is newer than the driver, within its major version.",
    fix="has a new enough nvJitLink turn the PTX into machine code")  # fmt: skip

REPAIR = Repair(
    NEEDS_ASSEMBLER,
    where=planned(traits.LINKS_BY_DRIVER),
    needed=lambda cuda: cuda.plan_with(NEEDS_ASSEMBLER).assembler is not None,
)

_DRIVER = ".cudadrv.driver"
_LINK = "_numba_bootstrap_link"  # the attribute in which a linker of Numba's carries ours
REPAIR.reads(_DRIVER, "LinkerError", "FILE_EXTENSION_MAP")


@REPAIR.wraps(_DRIVER, "*.new")
def _start(cuda: Cuda, original: Original, max_registers: int, lineinfo: bool, cc: Any) -> Any:
    linker, plan = original(), cuda.plan()
    if plan.assembler is not None:
        from ..link.nvjitlink import Link

        options = ["-lineinfo"] if lineinfo else []
        if max_registers:
            options.append(f"-maxrregcount={max_registers}")
        cc = cc or cuda.loaded(".").get_current_device().compute_capability
        try:
            link = Link(plan, plan.assembler, cc, options, lambda text: _error(cuda, text))
        except Instead:  # a program may link for a GPU that only the driver still serves
            return linker
        setattr(linker, _LINK, link)
        cuda.applied(REPAIR, f"{plan.assembler.name} links kernels in place of the driver")
    return linker


@REPAIR.wraps(_DRIVER, "*.add_ptx")
def _add_ptx(cuda: Cuda, original: Original, self: Any, ptx: bytes, name: str) -> Any:
    if not hasattr(self, _LINK):
        return original()
    return getattr(self, _LINK).add(ptx + b"\0", "ptx", name)


@REPAIR.wraps(_DRIVER, "*.add_data", where=has(traits.LINKS_FROM_MEMORY))
def _add_data(cuda: Cuda, original: Original, self: Any, data: bytes, kind: Any, name: str) -> Any:
    if not hasattr(self, _LINK):
        return original()
    return getattr(self, _LINK).add(data, _extension(cuda, kind), name or "<data>")


@REPAIR.wraps(_DRIVER, "*.add_file")
def _add_file(cuda: Cuda, original: Original, self: Any, path: str, kind: Any) -> Any:
    if not hasattr(self, _LINK):
        return original()
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError:
        raise _error(cuda, f"{path} not found") from None
    return getattr(self, _LINK).add(data, _extension(cuda, kind), path)


@REPAIR.wraps(_DRIVER, "*.complete")
def _complete(cuda: Cuda, original: Original, self: Any) -> Any:
    return getattr(self, _LINK).complete() if hasattr(self, _LINK) else original()


@REPAIR.wraps(_DRIVER, "*.info_log")
def _info_log(cuda: Cuda, original: Original, self: Any) -> Any:
    return getattr(self, _LINK).log("Info") if hasattr(self, _LINK) else original()


def _extension(cuda: Cuda, kind: Any) -> str:
    extensions = cuda.loaded(_DRIVER).FILE_EXTENSION_MAP
    return str(next(extension for extension in extensions if extensions[extension] == kind))


def _error(cuda: Cuda, text: str) -> Instead:
    return Instead(cuda.loaded(_DRIVER).LinkerError(text))
