"""Lets Numbast's parser, `ast_canopy`, find its headers.

It ships without clang's, trusts any clang++ on PATH, wants a toolkit laid out as NVIDIA's installer
does, and includes a header from a 60 MB cuRAND wheel that it never uses.
"""

from __future__ import annotations

import os
import warnings
from typing import Any

from .._core.faults import invalid_setting
from .._core.findings import Fault, Mender
from .._core.value import Original
from .._runtime.session import Attachment
from . import clang

CANNOT_PARSE = Fault("clang-headers", mender=Mender.IMPORT,
    cause="Numbast's parser takes an old clang++, or looks for headers in the wrong place.",
    cure="points it at headers that serve",
    errors=("no template named 'texture'", "'curand_mtgp32_kernel.h' file not found",
            "Unable to find CUDA root directory"))  # fmt: skip


_API = "ast_canopy.api"
# clang wants a toolkit's root, with a `bin` that wheels lack. These options do without one.
_NO_ROOT = os.devnull
_WITHOUT_ROOT = (
    "-nocudainc", "-nocudalib", "--cuda-feature=+ptx80",
    "-include", "__clang_cuda_runtime_wrapper.h",
)  # fmt: skip
# Recent CUDA headers use this macro where clang's wrapper leaves it undefined.
_RSQRT = "-D_NV_RSQRT_SPECIFIER=noexcept(true)"


def apply(to: Attachment) -> None:
    """Point the parser at headers that serve, and away from a clang++ whose own do not."""
    session, host = to.session, to.host
    folder = clang.resource_folder(host)
    given = host.environ.get(clang.SETTING)
    if given and not clang.is_resource_folder(given):
        session.record(
            [invalid_setting(host, clang.SETTING, "clang's headers are not there", folder)]
        )
    if folder and not (given and clang.is_resource_folder(given)):
        session.variables.set(clang.SETTING, folder)
        session.mended(CANNOT_PARSE, f"Numbast parses with clang's headers in {folder}")

    def check_clang_binary(original: Original, requested: str | None = None) -> Any:
        path = original(requested)
        own = clang.of_compiler(path) if path and requested is None and folder else ""
        return None if own and clang.version(own) < clang.OLDEST else path

    def include_folders(original: Original) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Missing CURAND")
            found = original()
        return {"curand": os.path.join(os.path.dirname(__file__), "include"), **found}

    def cuda_path(original: Original) -> Any:
        try:
            path = original()
        except RuntimeError:
            return _NO_ROOT
        whole = all(os.path.isdir(os.path.join(path, part)) for part in ("bin", "include", "nvvm"))
        return path if whole else _NO_ROOT

    def parse(original: Original, options: list[str], *args: Any) -> Any:
        if f"--cuda-path={_NO_ROOT}" in options and "-nocudainc" not in options:
            options = [options[0], *_WITHOUT_ROOT, *options[1:]]
        try:
            return original([options[0], _RSQRT, *options[1:]], *args)
        except Exception as error:
            from .numbast import cause_of

            cause = session.guard(cause_of, host, str(error))
            if cause is None:
                raise
            raise type(error)(f"{str(error).strip()}\n{cause}") from error

    session.wrap(_API, "check_clang_binary", check_clang_binary)
    session.wrap(_API, "get_cuda_include_dir_for_clang", include_folders)
    session.wrap(_API, "get_cuda_path_for_clang", cuda_path)
    for function in ("parse_declarations_from_command_line", "value_from_constexpr_vardecl"):
        session.wrap(_API, f"bindings.{function}", parse)
