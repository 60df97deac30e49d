import os
import struct
import sys

import pytest

from numba_bootstrap._core import binaries
from numba_bootstrap._core.binaries import Defect

from ..trees import host, write


@pytest.mark.skipif(sys.platform != "linux", reason="it reads a Linux library")
def test_a_librarys_constants_are_found_unless_it_is_cut_short(tmp_path):
    from numpy.random import mtrand

    with open(mtrand.__file__, "rb") as file:
        start = binaries.constants(file)
        file.seek(0)
        data = file.read()
    assert 0 < start < data.index(b"RandomState(seed=None)") < len(data)
    for length in (0, 30, 64, start):
        (tmp_path / "cut").write_bytes(data[:length])
        with open(tmp_path / "cut", "rb") as file:
            assert binaries.constants(file) == 0


@pytest.mark.parametrize(
    "name, platform", [("a.so", "linux"), ("a.dll", "win32"), ("a.bc", "linux")]
)
def test_a_file_cut_anywhere_is_ruled_out(name, platform, tmp_path):
    file, machine = tmp_path / name, host(tmp_path, platform=platform)
    write(file)
    assert binaries.defect(machine, str(file), name != "a.bc") == ""
    for size in reversed(range(file.stat().st_size)):
        os.truncate(file, size)
        assert binaries.defect(machine, str(file), name != "a.bc") in Defect.DAMAGE


def test_a_library_whose_headers_point_anywhere_raises_nothing(tmp_path):
    write(tmp_path / "a.so")
    data = bytearray((tmp_path / "a.so").read_bytes())
    struct.pack_into("<Q", data, 32, 2**64 - 1)
    (tmp_path / "a.so").write_bytes(data)
    assert binaries.defect(host(tmp_path), str(tmp_path / "a.so")) == Defect.CUT_SHORT
