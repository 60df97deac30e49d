"""Lets Numbast's parser, `ast_canopy`, find its headers.

It ships without clang's, trusts any clang++ on PATH, wants a toolkit laid out as NVIDIA's installer
does, and includes a header from a 60 MB cuRAND wheel that it never uses.
"""

from __future__ import annotations

import os
import warnings
from typing import Any

from .._core.errors import reworded
from .._faults import Fault, FixedBy
from .._faults.settings import invalid_setting
from .._runtime.attachment import Attachment
from .._runtime.calls import Original
from .._runtime.repair import Instead, Repair
from . import clang

CANNOT_PARSE = Fault("clang-headers", fixed_by=FixedBy.IMPORT,
    cause="Numbast's parser takes an old clang++, or looks for headers in the wrong place.",
    fix="points it at headers that serve",
    errors=("no template named 'texture'", "'curand_mtgp32_kernel.h' file not found",
            "Unable to find CUDA root directory"))  # fmt: skip


def _has_no_clang(to: Attachment) -> bool | None:
    """Then it looks for headers in one fixed place. With a clang++, only a parse would show."""
    named = clang.is_resource_folder(to.host.environ.get(clang.SETTING) or "/lib/clang/20")
    return (not named and not to.host.which("clang++")) or None


REPAIR = Repair(CANNOT_PARSE, needed=_has_no_clang)

# clang wants a toolkit's root, with a `bin` that wheels lack. These options do without one.
_NO_ROOT = os.devnull
_WITHOUT_ROOT = (
    "-nocudainc", "-nocudalib", "--cuda-feature=+ptx80",
    "-include", "__clang_cuda_runtime_wrapper.h",
)  # fmt: skip
# Recent CUDA headers use this macro where clang's wrapper leaves it undefined.
_RSQRT = "-D_NV_RSQRT_SPECIFIER=noexcept(true)"


@REPAIR.when_ready
def _name_clangs_headers(to: Attachment) -> None:
    folder, given = clang.resource_folder(to.host), to.host.environ.get(clang.SETTING)
    if given and clang.is_resource_folder(given):
        return
    if given:
        why = "clang's headers are not there"
        to.session.record([invalid_setting(to.host, clang.SETTING, why, folder)])
    if folder:
        to.session.variables.set(clang.SETTING, folder)
        to.applied(REPAIR, f"Numbast parses with clang's headers in {folder}")


@REPAIR.wraps(".api", "check_clang_binary")
def _pass_over_old_clang(to: Attachment, original: Original, clang_binary: str | None) -> Any:
    path = original()
    own = clang.of_compiler(path) if path and clang_binary is None else ""
    too_old = own and clang.version(own) < clang.OLDEST and clang.resource_folder(to.host)
    return None if too_old else path


@REPAIR.wraps(".api", "get_cuda_include_dir_for_clang")
def _add_curand(to: Attachment, original: Original) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing CURAND")
        found = original()
    return {"curand": os.path.join(os.path.dirname(__file__), "include"), **found}


@REPAIR.wraps(".api", "get_cuda_path_for_clang")
def _do_without_root(to: Attachment, original: Original) -> Any:
    try:
        path = original()
    except RuntimeError:
        return _NO_ROOT
    whole = all(os.path.isdir(os.path.join(path, part)) for part in ("bin", "include", "nvvm"))
    return path if whole else _NO_ROOT


@REPAIR.wraps(".api", "bindings.parse_declarations_from_command_line")
@REPAIR.wraps(".api", "bindings.value_from_constexpr_vardecl")
def _parse(to: Attachment, original: Original, options: list[str]) -> Any:
    if f"--cuda-path={_NO_ROOT}" in options and "-nocudainc" not in options:
        options = [options[0], *_WITHOUT_ROOT, *options[1:]]
    try:
        return original(options=[options[0], _RSQRT, *options[1:]])
    except Exception as error:
        from .numbast import cause_of

        to.blame(error)
        cause = cause_of(to.host, str(error))
        if cause is None:
            raise
        raise Instead(reworded(error, f"{str(error).strip()}\n{cause}")) from None
