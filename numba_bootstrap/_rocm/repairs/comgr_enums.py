"""Gives comgr 2 the numbers of its own enums, where numba-hip's bindings have those of comgr 3."""

from __future__ import annotations

from typing import Any

from ..._faults import Fault, FixedBy
from ..._runtime.calls import Original
from ..._runtime.repair import Repair
from ..link.comgr import ACTIONS_OF_2, LANGUAGES_OF_2
from ..loaded_target import Rocm

RENUMBERED = Fault("comgr-enums", fixed_by=FixedBy.IMPORT,
    cause="ROCm 6.4 renumbered comgr's actions, so an older one takes numba-hip's \"compile\" for "
    "\"disassemble\".",
    fix="gives it the older numbers",
    errors=("AssertionError: BC",))  # fmt: skip


def _is_older(rocm: Rocm) -> bool:
    bindings = rocm.target.load("rocm.bindings.amd_comgr")
    return bool(rocm.comgr.major < 3 <= bindings.AMD_COMGR_INTERFACE_VERSION_MAJOR)


REPAIR = Repair(RENUMBERED, needed=_is_older)


def _renumbered(rocm: Rocm, member: Any, prefix: str, numbers: dict[str, int]) -> Any:
    name = member.name[len(prefix) :]
    if name not in numbers or not _is_older(rocm):
        return member
    rocm.works_around(REPAIR, "comgr 2 gets the numbers of its own enums")
    # The bindings take only their own enum's members, which lack some of these numbers.
    other = int.__new__(type(member), numbers[name])
    other._name_, other._value_ = member.name, numbers[name]
    return other


@REPAIR.wraps("rocm.comgr.comgr", "Action.action_kind_str_to_enum")
def _action(rocm: Rocm, original: Original) -> Any:
    return _renumbered(rocm, original(), "AMD_COMGR_ACTION_", ACTIONS_OF_2)


@REPAIR.wraps("rocm.comgr.comgr", "Action.lang_str_to_enum")
def _language(rocm: Rocm, original: Original) -> Any:
    return _renumbered(rocm, original(), "AMD_COMGR_LANGUAGE_", LANGUAGES_OF_2)
