"""The smallest install that fits the driver, the GPU, Numba and torch."""

from __future__ import annotations

from ..._core import ranking
from ..._core.binaries import Defect
from ..._core.versions import Version, dotted
from ..._faults import Install
from ..discovery.facts import Facts
from ..discovery.kinds import Kind, Origin
from ..discovery.releases import (
    FIRST_WHEEL_WITH_CUDADEVRT,
    ONLY_FOR_CONDA,
    PUBLISHED,
    PUBLISHED_FOR_ARM,
)

# Each piece's wheel up to CUDA 12, its wheel from 13, and its conda package.
_PACKAGES = {
    Kind.NVVM: ("nvidia-cuda-nvcc-cu{}", "nvidia-nvvm", "cuda-nvcc-impl"),
    Kind.CUDART: ("nvidia-cuda-runtime-cu{}", "nvidia-cuda-runtime", "cuda-cudart-dev"),
    Kind.NVRTC: ("nvidia-cuda-nvrtc-cu{}", "nvidia-cuda-nvrtc", "cuda-nvrtc"),
    Kind.NVJITLINK: ("nvidia-nvjitlink-cu{}", "nvidia-nvjitlink", "libnvjitlink"),
}


def published(facts: Facts) -> tuple[Version, ...]:
    """The releases that can be installed on this platform."""
    return PUBLISHED_FOR_ARM[facts.machine.windows] if facts.machine.arm else PUBLISHED


def _assembles(facts: Facts, version: Version) -> bool:
    """Whether this release serves an older driver, given its own nvJitLink."""
    able = facts.target.uses_nvjitlink or not facts.target.needs_nvrtc
    return able and (12,) <= version[:1] == facts.driver.cuda[:1] and not facts.torch


def brings_linker(facts: Facts, version: Version) -> bool:
    """Unless the drivers are declared: whether nvJitLink lets this release serve its series."""
    able = facts.target.uses_nvjitlink or not facts.target.needs_nvrtc
    return able and version >= (12,) and not _is_bounded(facts)


def _is_bounded(facts: Facts) -> bool:
    """Whether all that the install must serve is known. Other nodes may share the environment."""
    return bool(facts.torch or (facts.driver.cuda and facts.driver.declared))


def release(facts: Facts, nvjitlink: Version) -> Version:
    """The CUDA release to install; empty where none can serve this driver, GPU and Numba."""
    target, torch = facts.target, facts.torch
    if facts.unfit(nvjitlink) or facts.dropped(nvjitlink):
        nvjitlink = ()  # it is to be replaced too
    fitting = [
        version
        for version in published(facts)
        if not facts.unfit(version)
        and (not facts.refusal(version) or _assembles(facts, version))
        and not (nvjitlink[:1] == version[:1] and facts.refusal(version, nvjitlink))
        and not (target.needs_nvrtc and version[0] < 12)
    ]
    installed = [p.version for p in facts.found if p.origin in Origin.ENVIRONMENT]
    bounded = _is_bounded(facts)
    criteria: ranking.Criteria[Version] = {
        "it serves more of the GPUs": facts.served,
        "it is of the driver's series": lambda v: (
            facts.machine.arm and v[:1] == facts.driver.cuda[:1]
        ),
        "the driver reads its PTX": lambda v: not facts.refusal(v),
        "it knows the GPU": facts.knows_gpus,
        "it suits torch": lambda v: v[:1] == torch[:1] and v <= torch,
        "it suits cuda-python": lambda v: (
            (bounded or not facts.driver.cuda)
            and target.uses_bindings
            and v[:1] == target.bindings[:1]
        ),
        "it is installed in part": lambda v: v in installed,
        "its series is installed": lambda v: v[:1] in [other[:1] for other in installed],
        "every driver of its series accepts it": lambda v: (
            bounded or v[1] == 0 or brings_linker(facts, v)
        ),
        "it is the newest known to fit, or of the oldest series": lambda v: (
            v if bounded else (v >= (12,), -v[0], v[1])
        ),
    }
    return ranking.best(fitting, criteria) or ()


def older_than_wheels(facts: Facts) -> Version:
    """For a driver that refuses every wheel: the newest release that it takes, if one serves."""
    fitting = [v for v in ONLY_FOR_CONDA if not facts.unfit(v) and not facts.refusal(v)]
    is_offered = not (facts.machine.arm or facts.target.needs_nvrtc or release(facts, ()))
    return max(fitting, default=()) if is_offered else ()


def toolkit(facts: Facts, nvjitlink: Version) -> Install | None:
    """A libNVVM that fits, and those of its companions that are not here already."""
    version = release(facts, nvjitlink)
    if facts.pin:
        return None
    if not version:
        older = older_than_wheels(facts)
        return pieces(facts, older, [Kind.NVVM])._replace(pip=()) if older else None
    own = [p for p in facts.pieces(Kind.NVVM, with_defects=True) if p.origin in Origin.ENVIRONMENT]
    if own and all(piece.defect in Defect.DAMAGE for piece in own):
        # Beside a package that is missing, an installer would take this one to be in order.
        alone = pieces(facts, version, [Kind.NVVM])
        return alone._replace(pip=alone.pip[:1])
    kinds = [Kind.CUDART, Kind.NVRTC, Kind.NVJITLINK] if nvjitlink else [Kind.CUDART, Kind.NVRTC]
    here = {
        piece.kind
        for piece in facts.found
        if piece.version[:1] == version[:1] and facts.served(piece.version) >= facts.served(version)
    }
    lacking = [kind for kind in kinds if kind not in here]
    needs_linker = facts.refusal(version) or brings_linker(facts, version)
    if needs_linker and Kind.NVJITLINK not in lacking:
        lacking.append(Kind.NVJITLINK)
    install = pieces(facts, version, [Kind.NVVM, *lacking])
    other_series = facts.target.uses_bindings and facts.target.bindings[:1] > version[:1]
    if other_series and not facts.torch:
        bindings = f"cuda-bindings=={version[0]}.*"
        return Install((*install.pip, bindings), (*install.conda, bindings.replace("==", "=")))
    return install


def whole_toolkit(facts: Facts) -> Install | None:
    """A later toolkit whose wheels lack nothing, if the driver takes one and torch pins none."""
    target = facts.target
    is_pinned = facts.pin or (facts.torch and not facts.machine.windows)
    if is_pinned or not facts.driver.cuda:
        return None
    fitting = [
        version
        for version in published(facts)
        if version >= FIRST_WHEEL_WITH_CUDADEVRT
        and not (facts.unfit(version) or facts.dropped(version) or facts.refusal(version))
    ]
    # CUDA 12's wheels take the place of older ones, which Numba's own search would go on finding.
    series = target.bindings[:1] if target.needs_nvrtc and target.uses_bindings else (12,)
    version = max(fitting, key=lambda version: (version[:1] == series, version), default=())
    linker = [Kind.NVJITLINK] if target.uses_nvjitlink else []
    return (
        pieces(facts, version, [Kind.NVVM, Kind.CUDART, Kind.NVRTC, *linker]) if version else None
    )


def cudadevrt(facts: Facts, nvjitlink: Version) -> Install | None:
    """A cudadevrt that the linker takes."""
    version = () if facts.pin else release(facts, nvjitlink)
    if not version or facts.refusal(version, nvjitlink):
        return None
    install = pieces(facts, version, [Kind.CUDART])
    return install if version >= FIRST_WHEEL_WITH_CUDADEVRT else install._replace(pip=())


def pieces(facts: Facts, version: Version, kinds: list[str]) -> Install:
    """The packages that hold these pieces, less the wheels that torch has pinned."""
    major = version[0]
    torch_has_its_own = facts.torch[:1] == (major,) and not facts.machine.windows
    pip, conda = [], []
    for kind in kinds:
        old_wheel, wheel, package = _PACKAGES[kind]
        conda.append(package)
        if kind == Kind.NVVM or not torch_has_its_own:
            pip.append(f"{wheel if major > 12 else old_wheel.format(major)}=={dotted(version)}.*")
    if Kind.NVVM in kinds and facts.target.needs_nvrtc and major >= 12:
        # Kernels that allocate need CUDA's C++ library. conda's cudart brings it.
        pip.append(f"nvidia-cuda-cccl{'' if major > 12 else '-cu12'}<{major}.{version[1] + 1}")
    bound = f">={major},<{major}.{version[1] + 1}" if len(version) > 1 else f"={major}"
    if major < 12:
        return Install(tuple(pip), (f"cudatoolkit{bound}",))
    return Install(tuple(pip), (*conda, f"cuda-version{bound}"))
