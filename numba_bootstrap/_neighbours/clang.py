"""clang's resource headers, which Numbast's parser needs and does not ship."""

import os

from .._core.files import expand
from .._core.host import Host
from .._core.versions import Version, numbers

SETTING = "ASTCANOPY_CLANG_RESOURCE_DIR"
OLDEST = (17,)  # older wrappers use `texture`, which CUDA 12 removed
_PLACES = ("lib/clang/*", "lib64/clang/*", "lib/llvm-*/lib/clang/*", "local/lib/clang/*")


def is_resource_folder(folder: str) -> bool:
    """Whether this folder has the header that every CUDA parse starts from."""
    return os.path.isfile(os.path.join(folder, "include", "__clang_cuda_runtime_wrapper.h"))


def version(folder: str) -> Version:
    """The clang that a resource folder belongs to, which is the folder's name."""
    return numbers(os.path.basename(os.path.realpath(folder)))[:1]


def of_compiler(path: str) -> str:
    """The resource folder of a clang++, without running it; empty where none lies beside it."""
    root = os.path.dirname(os.path.dirname(os.path.realpath(path)))
    return next(filter(is_resource_folder, expand(root, _PLACES[0]) + expand(root, _PLACES[1])), "")


def resource_folder(host: Host) -> str:
    """The user's folder if it is valid; else that of the clang++ on PATH, or the newest."""
    for folder in host.get_paths(SETTING):
        for meant in (folder, os.path.dirname(folder)):
            if is_resource_folder(meant):
                return meant
    on_path = [of_compiler(path) for path in host.which("clang++")[:1]]
    roots = (host.prefix, *host.get_paths("CONDA_PREFIX"), host.system("/usr"))
    installed = [folder for root in roots for place in _PLACES for folder in expand(root, place)]
    folders = on_path + sorted(installed, key=version, reverse=True)
    return next((f for f in folders if f and is_resource_folder(f) and version(f) >= OLDEST), "")
