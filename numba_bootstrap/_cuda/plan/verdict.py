"""What the CUDA plan means for the user: faults, workarounds and gaps, each with its fix."""

from __future__ import annotations

from typing import Iterator

from ..._core.binaries import Defect
from ..._core.versions import Version, dotted
from ..._faults import Fault, Finding, Install, Level, Results
from ..._faults.packages import OUTGROWN
from ..._faults.settings import INVALID_SETTING, too_late
from ..._faults.toolkit import (
    DAMAGED_FILE,
    LIBDEVICE_MISSING,
    LIBNVVM_MISSING,
    LIBNVVM_REFUSED,
    LIBNVVM_UNFIT,
    NVJITLINK_TOO_NEW,
    PARTIAL_TOOLKIT,
    WORKAROUND,
)
from ..discovery import traits
from ..discovery.facts import BARRIER, SEARCH, Facts
from ..discovery.kinds import PIN, SETTINGS, Kind, Origin
from ..discovery.releases import FIRST_WHEEL_WITH_CUDADEVRT, KEPLER
from ..discovery.target import CudaTarget
from . import clues, to_install
from .choice import Plan, choose, refused_cudadevrt, why_not_sought
from .driver_advice import update_driver


def judge(plan: Plan) -> list[Finding]:
    """Everything that is wrong with the plan, the worst first."""
    facts = plan.facts
    findings = [*_compiler(facts, plan), *_companions(facts, plan), *damage(facts)]
    for piece, why in plan.not_chosen:
        if piece.origin == Origin.PROGRAM and piece == plan.stock.get(Kind.NVVM):
            text = f"The program points Numba at {piece.path}, which {why}. It is not chosen."
            findings.append(INVALID_SETTING.seen(text, fix="undo that change to Numba's search"))
    if facts.loaded:
        best = choose(facts._replace(loaded=None)).pieces.get(Kind.NVVM)
        if best is not None and best.identity != facts.loaded.identity:
            late = too_late(f"libNVVM was loaded from {facts.loaded.path}")
            if not facts.unfit(best.version) and not facts.refusal(best.version, plan.nvjitlink):
                # What an install would bring is here already.
                findings = [
                    f._replace(fix="", install=None) if f.level != Level.NOTE else f
                    for f in findings
                ]
            findings.append(late)
    return sorted(findings, key=lambda finding: Level.WORST_FIRST.index(finding.level))


def damage(facts: Facts) -> list[Finding]:
    """The damaged files that Numba would have taken, or that the user's variable leads to."""
    needed = (Kind.NVVM, Kind.LIBDEVICE, Kind.CUDART, Kind.NVRTC)
    stock = [p for p in facts.stock.values() if p.kind in needed or facts.target.uses_nvjitlink]
    named = [p for p in facts.found if p.origin in SETTINGS and p.kind in needed[:2]]
    damaged = {p.identity: p for p in (*stock, *named) if p.defect in Defect.DAMAGE}
    return [
        DAMAGED_FILE.seen(f"{p.path} {p.defect}, and is passed over.", fix="reinstall that toolkit")
        for p in damaged.values()
    ]


def _compiler(facts: Facts, plan: Plan) -> Iterator[Finding]:
    pin = facts.pin

    def with_fix(fault: Fault, text: str, found: str, other_way: str = "") -> Finding:
        install = to_install.toolkit(facts, plan.nvjitlink)
        if pin:
            other_way = f"point {PIN} at a toolkit that fits, or unset it"
        elif any(gpu.capability < facts.target.oldest_gpu for gpu in facts.driver.gpus):
            other_way = "use numba.cuda on this GPU"
        elif install and not install.pip:
            other_way = _by_hand(install)
        elif install is None and any(gpu.capability <= KEPLER for gpu in facts.driver.gpus):
            other_way = "install an older CUDA toolkit from NVIDIA, and set CUDA_HOME to it"
        elif install is None:
            other_way = update_driver(facts.machine, "a newer CUDA")
        return fault.seen(text, found, fix=other_way or fault.fix, install=install)

    nvvm, libdevice = plan.pieces.get(Kind.NVVM), plan.pieces.get(Kind.LIBDEVICE)
    where = f"in {PIN}={pin}" if pin else "in any known place"
    if SEARCH in facts.off:
        where = f"where Numba looks, and the repair {SEARCH} is off"
    if nvvm is None:
        seen = "; ".join(f"{piece.path}, which {why}" for piece, why in plan.not_chosen)
        text = f"libNVVM, the compiler that Numba uses, is not {where}."
        yield with_fix(LIBNVVM_MISSING, text, seen)
        return
    if libdevice is None:
        yield with_fix(LIBDEVICE_MISSING, f"libdevice.10.bc is not {where}.", "")
        return

    unfit = facts.unfit(nvvm.version)
    refused = facts.refusal(nvvm.version, plan.nvjitlink)
    newer = "" if plan.nvjitlink else update_driver(facts.machine, f"CUDA {dotted(nvvm.version)}")
    if unfit:
        yield with_fix(LIBNVVM_UNFIT, f"{nvvm.name} {unfit}.", nvvm.where)
    elif facts.driver.cuda and plan.nvjitlink[:1] > facts.driver.cuda[:1]:
        linker = plan.pieces[Kind.NVJITLINK]
        text = f"{linker.name} writes code that {facts.driver_name} cannot load."
        newer = update_driver(facts.machine, f"CUDA {linker.version[0]}")
        yield with_fix(NVJITLINK_TOO_NEW, text, linker.where, newer)
    elif nvvm.origin == Origin.DRIVER:
        cause = "".join(f"{p.name} {why}." for p, why in plan.not_chosen[:1])
        text = f"{cause or 'No libNVVM is installed.'} Using the driver's own, "
        yield with_fix(WORKAROUND, text + "which NVIDIA does not support.", nvvm.where)
    elif refused and (plan.ptx_limit or not plan.lto):
        steps = [] if plan.lto else ["LTO is off"]
        if plan.ptx_limit:
            steps.append(f"its PTX is relabelled as {dotted(plan.ptx_limit)}")
        text = f"{nvvm.name} {refused}. So {' and '.join(steps)}, which NVIDIA does not support."
        yield with_fix(WORKAROUND, text, nvvm.where, newer)
    elif refused and not plan.assembler:
        yield with_fix(LIBNVVM_REFUSED, f"{nvvm.name} {refused}.", nvvm.where, newer)
    elif libdevice.origin == Origin.TRITON:
        text = "No libdevice is installed. Using triton's, which NVIDIA does not support."
        yield with_fix(WORKAROUND, text, libdevice.where)
    dropped = facts.dropped(nvvm.version)
    if dropped and not unfit:
        finding = with_fix(LIBNVVM_UNFIT, f"{nvvm.name} {dropped[0]}.", nvvm.where)
        # Kernels run on the other GPUs, but one install has to serve all that are declared.
        yield finding if facts.driver.declared else finding.as_warning(Results.RIGHT_OR_ERROR)


def _by_hand(install: Install) -> str:
    """For an environment that is not conda's, and a driver that is older than every wheel."""
    create = f'conda create -p DIR -c conda-forge "{install.conda[0]}"'
    return f"no wheel fits this driver: run `{create}`, and set CUDA_HOME to DIR"


def _companions(facts: Facts, plan: Plan) -> Iterator[Finding]:
    nvvm = plan.pieces.get(Kind.NVVM)
    if nvvm is None or facts.unfit(nvvm.version):
        return

    def gap(text: str, install: Install | None, level: str = Level.NOTE) -> Finding:
        return PARTIAL_TOOLKIT.seen(text, level=level, install=install)

    nvrtc, gaps = plan.pieces.get(Kind.NVRTC), []
    if nvrtc is None and facts.target.needs_nvrtc:
        text = "NVRTC is missing: this target cannot compile without it."
        gaps.append(gap(text, _fill(plan, Kind.NVRTC), Level.FAULT))
    elif nvrtc is None:
        text = "NVRTC is missing: CUDA C++ and 16-bit maths need it."
        gaps.append(gap(text, _fill(plan, Kind.NVRTC)))
    elif facts.is_too_old(nvrtc):
        text = (
            f"{nvrtc.name} is too old for {facts.target.label} to compile CUDA C++ or 16-bit maths."
        )
        gaps.append(
            gap(text, to_install.whole_toolkit(facts) or to_install.toolkit(facts, plan.nvjitlink))
        )
    elif Kind.BUILTINS not in plan.pieces:
        text = "NVRTC's builtins are missing: it cannot compile CUDA C++."
        gaps.append(gap(text, _fill(plan, Kind.NVRTC)))
    if facts.target.has(traits.LINKS_CPP_BY_NVJITLINK) and Kind.NVJITLINK not in plan.pieces:
        text = "nvJitLink is missing: this target needs it to link CUDA C++."
        gaps.append(gap(text, _fill(plan, Kind.NVJITLINK)))
    if Kind.CUDADEVRT not in plan.pieces:
        # One install must not ask for two releases.
        may_move = not any(other.install for other in (*gaps, *_compiler(facts, plan)))
        text = f"The library cudadevrt is missing: {_barriers(plan)}."
        gaps.append(gap(text, _with_cudadevrt(plan, may_move)))
    elif refused := refused_cudadevrt(plan):
        text = f"{refused.name} is newer than the linker: {_barriers(plan)}."
        gaps.append(gap(text, to_install.cudadevrt(facts, plan.nvjitlink)))
    yield from gaps

    kinds = (Kind.NVVM, Kind.LIBDEVICE, Kind.CUDART, Kind.NVRTC)
    used = [plan.pieces[kind] for kind in kinds if kind in plan.pieces]
    if len({piece.root for piece in used}) > 1 and nvvm.origin != Origin.DRIVER:
        parts = ", ".join(f"{piece.name} ({piece.origin})" for piece in used)
        text = f"The pieces come from more than one place: {parts}."
        yield Finding(Level.NOTE, "mixed-toolkit", text)


def _fill(plan: Plan, kind: str) -> Install | None:
    """The package of one kind: of libNVVM's release, unless that is about to be replaced."""
    facts, nvvm, holder = plan.facts, plan.pieces[Kind.NVVM], plan.pieces.get(kind)
    # An install cannot bring what an installed wheel lacks.
    if facts.pin or (holder and holder.origin == Origin.PIP):
        return None
    bindings = facts.target.bindings[:1] if facts.target.needs_nvrtc and kind == Kind.NVRTC else ()
    stays = nvvm.origin != Origin.DRIVER and not facts.refusal(nvvm.version, plan.nvjitlink)
    if stays and bindings in ((), nvvm.version[:1]):
        version = nvvm.version
    else:
        version = to_install.release(facts, plan.nvjitlink)
    is_published = version in to_install.published(facts)
    return to_install.pieces(facts, version, [kind]) if is_published else None


def refused_architecture(plan: Plan, asked: Version) -> Finding | None:
    """The fault, if libNVVM lacks an architecture that a call or NUMBA_FORCE_CUDA_CC asks for."""
    nvvm, release = plan.pieces.get(Kind.NVVM), plan.facts.release(plan.version(Kind.NVVM))
    if nvvm is None or release.knows(asked):
        return None
    text = (
        f"{nvvm.name} cannot compile for compute capability {dotted(asked)}, which was asked for."
    )
    span = f"from {dotted(release.oldest_gpu)} to {dotted(max(release.capabilities))}"
    fix = f"in `cc=` or NUMBA_FORCE_CUDA_CC, ask for one that it has, {span}"
    return LIBNVVM_UNFIT.seen(text, nvvm.where, fix=fix, alternative=clues.toolkit_for(asked))


def outgrown(target: CudaTarget, error: str = "") -> Finding | None:
    """The fault, if Numba has moved a name that this target uses: by a table or an error."""
    moved, name = OUTGROWN.search(error), target.distribution
    text = f"{target.label} does not work with Numba {dotted(target.numba)}."

    def hold_numba_back(too_new: Version, fix: str, found: str = "") -> Finding:
        # The pin is the user's, or that of RAPIDS or NeMo, and stays.
        older = f"numba<{dotted(too_new)}"
        install = Install((older, f"{name}=={target.version}"), (older,))
        return OUTGROWN.seen(text, found, install=install, fix=fix)

    if target.too_new_numba:
        return hold_numba_back(target.too_new_numba, f"install a newer {name}")
    if target.is_part_of_numba or not target.numba or not moved:
        return None
    if target.last_numba and target.release >= target.newest:  # no release will follow
        untried = (target.last_numba[0], target.last_numba[1] + 1)
        fix = f"move to a target that is still developed, since {name} follows no new Numba"
        return hold_numba_back(min(target.numba, untried), fix, moved[0])
    return OUTGROWN.seen(text, moved[0], install=Install((f"{name}>{target.version}",)))


def _barriers(plan: Plan) -> str:
    """What comes of an unusable cudadevrt. A pin or a damaged file ends the search for it."""
    is_ended = Kind.CUDADEVRT not in plan.pieces and why_not_sought(plan, Kind.CUDADEVRT)
    fails = is_ended or BARRIER in plan.facts.off
    return f"grid-wide barriers {'fail' if fails else 'work only with the import'}"


def _with_cudadevrt(plan: Plan, may_move: bool) -> Install | None:
    """The older wheels lack it, so those have to give way to a later release's."""
    nvvm, install = plan.pieces[Kind.NVVM], _fill(plan, Kind.CUDART)
    if nvvm.version >= FIRST_WHEEL_WITH_CUDADEVRT:
        return install
    if nvvm.origin == Origin.PIP and may_move:
        return to_install.whole_toolkit(plan.facts)
    return install if Kind.CUDART not in plan.pieces else install and install._replace(pip=())
