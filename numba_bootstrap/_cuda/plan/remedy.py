"""The smallest install that fits the driver, the GPU, Numba and torch."""

from __future__ import annotations

from ..._core.files import Version, dotted
from ..._core.findings import Install
from .facts import Facts, knows_gpu

# The releases that NVIDIA has published as wheels. CUDA 12.7 was a driver only.
_RELEASES = (
    (11, 7), (11, 8),
    (12, 0), (12, 1), (12, 2), (12, 3), (12, 4), (12, 5), (12, 6), (12, 8), (12, 9),
    (13, 0), (13, 1), (13, 2), (13, 3), (13, 4), (13, 5),
)  # fmt: skip
_WHEELS = {
    "nvvm": ("nvidia-cuda-nvcc-cu{}", "nvidia-nvvm"),
    "cudart": ("nvidia-cuda-runtime-cu{}", "nvidia-cuda-runtime"),
    "nvrtc": ("nvidia-cuda-nvrtc-cu{}", "nvidia-cuda-nvrtc"),
    "nvjitlink": ("nvidia-nvjitlink-cu{}", "nvidia-nvjitlink"),
}
_CONDA = {
    "nvvm": "cuda-nvcc-impl",
    "cudart": "cuda-cudart-dev",
    "nvrtc": "cuda-nvrtc",
    "nvjitlink": "libnvjitlink",
}


def release(facts: Facts, nvjitlink: Version) -> Version:
    """The CUDA release to install; empty where none can serve this driver, GPU and Numba."""
    target, torch = facts.target, facts.inventory.torch
    nvjitlink = () if facts.unfit(nvjitlink) else nvjitlink  # an unfit one is to be replaced too
    fitting = [
        version
        for version in _RELEASES
        if not facts.unfit(version)
        and not facts.refusal(version)
        and not (nvjitlink[:1] == version[:1] and facts.refusal(version, nvjitlink))
        and not (target.needs_nvrtc and version[0] < 12)
    ]
    installed = [p.version for p in facts.inventory.pieces if p.origin in ("pip", "conda")]

    def merit(version: Version) -> tuple[object, ...]:
        return (
            all(knows_gpu(version, gpu.capability) for gpu in facts.driver.gpus),
            torch is not None and version[0] == torch[0] and version <= torch,
            target.uses_bindings and version[:1] == target.bindings[:1],
            version in installed,
            version[:1] in [other[:1] for other in installed],
            # With no driver to ask, CUDA 12.0 is the one that most drivers accept.
            bool(facts.driver.cuda) or torch is not None or version[1] == 0,
            version if facts.driver.cuda or torch else (-version[0],),
        )

    return max(fitting, key=merit, default=())


def toolkit(facts: Facts, nvjitlink: Version) -> Install | None:
    """A libNVVM that fits, and those of its companions that are not here already."""
    version = release(facts, nvjitlink)
    if not version or facts.inventory.pinned:
        return None
    kinds = ["cudart", "nvrtc"] + ["nvjitlink"] * bool(nvjitlink)
    lacking = [
        kind
        for kind in kinds
        if not any(
            p.kind == kind and p.version[:1] == version[:1] and not facts.unfit(p.version)
            for p in facts.inventory.pieces
        )
    ]
    install = pieces(facts, version, ["nvvm", *lacking])
    other_series = facts.target.uses_bindings and facts.target.bindings[:1] > version[:1]
    if other_series and facts.inventory.torch is None:
        bindings = f"cuda-bindings=={version[0]}.*"
        return Install((*install.pip, bindings), (*install.conda, bindings.replace("==", "=")))
    return install


def pieces(facts: Facts, version: Version, kinds: list[str]) -> Install:
    """The packages that hold these pieces, less the wheels that torch has pinned."""
    major = version[0]
    torch_has_its_own = (facts.inventory.torch or ())[:1] == (major,) and not facts.host.windows
    pip = [
        f"{_WHEELS[kind][major > 12].format(major)}=={dotted(version)}.*"
        for kind in kinds
        if kind == "nvvm" or not torch_has_its_own
    ]
    bound = f">={major},<{major}.{version[1] + 1}" if len(version) > 1 else f"={major}"
    if major < 12:
        return Install(tuple(pip), (f"cudatoolkit{bound}",))
    return Install(tuple(pip), (*(_CONDA[kind] for kind in kinds), f"cuda-version{bound}"))
