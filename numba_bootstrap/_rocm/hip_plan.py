"""What PyPI's numba-hip needs on a ROCm, and where it can be offered."""

from __future__ import annotations

from typing import Iterator

from .._core.files import same_file
from .._core.versions import Version, dotted
from .._faults import Finding, Install
from .._faults.rocm import BROKEN_COMGR, HIP_WORKAROUND, NO_FITTING_LLVM, NO_TARGET, ROCM_TOO_OLD
from .discovery import Facts, Root
from .target import Kind

_OLDEST_ROCM = (6,)  # the bindings call `hipGetDevicePropertiesR0600`
_FIRST_WITH_SHARED_LLVM = (7, 9)  # of AMD's builds; those have the bindings' zlib too
_NUMBA_LIMIT, _PYTHONS = (0, 64), ((3, 10), (3, 14))
# Each series of rocm-llvm-python that has wheels for those Pythons, and its LLVM.
_LLVM_WHEELS = {(6, 3): 18, (6, 4): 19, (7, 0): 20, (7, 1): 20, (7, 2): 22}


def _llvm_wheel(root: Root) -> str:
    """The release with the nearest LLVM that can read comgr's bitcode."""
    own = root.part(Kind.BITCODE) or root.part(Kind.LIBCLANG)
    usual = next((llvm for series, llvm in _LLVM_WHEELS.items() if series >= root.version), 0)
    needed = own.version[0] if own and own.version else usual

    def distance(series: Version) -> tuple[bool, int, bool]:
        llvm = _LLVM_WHEELS[series]  # type: ignore[index]
        return llvm < needed, abs(llvm - needed), series != root.version

    return f"rocm-llvm-python=={dotted(min(_LLVM_WHEELS, key=distance))}.*"


def _lacks_llvm(root: Root) -> bool:
    return () < root.version < _FIRST_WITH_SHARED_LLVM and root.part(Kind.LIBLLVM) is None


def no_fitting_llvm(root: Root) -> Finding:
    text = f"numba-hip has no LLVM that suits ROCm {dotted(root.version)}."
    return NO_FITTING_LLVM.seen(text, root.path, install=Install(pip=(_llvm_wheel(root),)))


def offer(facts: Facts, root: Root | None) -> Finding:
    """The finding for a Numba with no ROCm target."""
    text = f"Numba {facts.numba} has no ROCm target." if facts.numba else "Numba is not installed."
    if root and root.dtk:
        return NO_TARGET.seen(text, fix="install Hygon's Numba for this DTK")
    if root is None or root.version < _OLDEST_ROCM:
        return NO_TARGET.seen(text, alternative="install ROCm 6 or later with HIP, and numba-hip")
    if not _PYTHONS[0] <= facts.python <= _PYTHONS[1] or facts.clashes:
        without = f", without {', '.join(facts.clashes)}, whose files it would replace"
        python = "Python {} to {}".format(*map(dotted, _PYTHONS))
        fix = f"install numba-hip in an environment with {python}{without * bool(facts.clashes)}"
        return NO_TARGET.seen(text, fix=fix)
    if facts.numba_release >= _NUMBA_LIMIT:
        text += f" Installing numba-hip downgrades Numba to before {dotted(_NUMBA_LIMIT)}."
    llvm = [_llvm_wheel(root)] if _lacks_llvm(root) else []
    wanted = Install(pip=("numba-hip>=0.2.1", f"numba<{dotted(_NUMBA_LIMIT)}", *llvm))
    return NO_TARGET.seen(text, fix="", install=wanted)


def workaround(facts: Facts, root: Root | None) -> Finding:
    """The one warning for all the repairs that join the bindings to another ROCm."""
    wanted, here = dotted(facts.hip_bindings), dotted(root.version if root else ())
    text = f"numba-hip's bindings are for ROCm {wanted}, and are adapted to ROCm {here}, "
    return HIP_WORKAROUND.seen(text + "which AMD does not support.", fix=f"install ROCm {wanted}")


def findings(facts: Facts, root: Root) -> Iterator[Finding]:
    """What the versions make certain, before any library is asked."""
    if () < root.version < _OLDEST_ROCM:
        yield ROCM_TOO_OLD.seen(f"numba-hip cannot use ROCm {dotted(root.version)}.", root.path)
    elif root.is_condas and root.version == (6, 1):
        is_own = same_file(root.path, facts.prefix)
        newer = Install(conda=("hip-runtime-amd>=6.3",)) if is_own else None
        yield BROKEN_COMGR.seen(found=root.path, install=newer)
    elif () < root.version < _FIRST_WITH_SHARED_LLVM <= facts.hip_bindings:
        lacks_llvm = _lacks_llvm(root) and not facts.llvm_wheel
        yield no_fitting_llvm(root) if lacks_llvm else workaround(facts, root)
