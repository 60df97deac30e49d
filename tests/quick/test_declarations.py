"""What is declared in one place is listed wherever else it must be."""

import sys

from numba_bootstrap import _backends
from numba_bootstrap._cuda.discovery import binding
from numba_bootstrap._explain.catalogue import FAULTS
from numba_bootstrap._faults import FixedBy
from numba_bootstrap._neighbours import clang
from numba_bootstrap._rocm import ROOT_SETTINGS
from numba_bootstrap._rocm import discovery as rocm
from numba_bootstrap._rocm.loaded_target import CAPTURED_ERRORS
from numba_bootstrap._runtime import environment
from numba_bootstrap._runtime.repair import Repair

from .. import troubleshooting


def test_the_troubleshooting_page_is_that_of_the_declarations():
    pages = troubleshooting.pages()
    assert {file: file.read_text("utf-8") for file in pages} == pages


def test_every_repair_has_a_fault_and_is_listed():
    listed = _backends.repairs(*_backends.BACKENDS.values())
    imported = {fault.code for fault in FAULTS.values() if fault.fixed_by == FixedBy.IMPORT}
    assert {repair.code for repair in listed} == imported - {"invalid-setting", "damaged-file"}
    modules = [m for name, m in sys.modules.items() if name.startswith("numba_bootstrap.")]
    assert {v for m in modules for v in vars(m).values() if isinstance(v, Repair)} == set(listed)


def test_every_variable_that_we_set_is_one_that_a_child_takes_back():
    rocms = (*rocm.VARIABLES.values(), *ROOT_SETTINGS[:2], CAPTURED_ERRORS)
    assert {binding.VARIABLE, clang.SETTING, *rocms} == set(environment.OURS)
