"""A process loads and reads no more than it needs, and loses nothing by that."""

import collections
import copy
import os
import shutil
import sys
import time

import pytest

from numba_bootstrap._core import binaries, listings
from numba_bootstrap._core.value import NamedTuple
from numba_bootstrap._cuda import backend
from numba_bootstrap._cuda.discovery import inventory, traits
from numba_bootstrap._cuda.discovery.gpus import Driver
from numba_bootstrap._cuda.discovery.target import Target
from numba_bootstrap._cuda.discovery.toolkit import Scanner
from numba_bootstrap._cuda.loaded_target import Cuda
from numba_bootstrap._runtime.attachment import Attachment
from numba_bootstrap._runtime.session import Session

from .trees import host, toolkit, write

RELEASES = [
    *((traits.BUILT_IN, f"0.{minor}.0") for minor in range(56, 71)),
    *((traits.NUMBA_CUDA, f"0.{minor}.18") for minor in range(33)),
    (traits.MLIR, "0.6.1"),
]


@pytest.mark.parametrize("name, version", RELEASES)
@pytest.mark.parametrize("numba", [(0, 63, 0), (0, 68, 1)])
def test_no_repair_that_is_left_unloaded_concerns_the_target(name, version, numba, tmp_path):
    release = traits.Release(name, version)
    target = Target(name, version, numba[:2], numba, release=release)
    cuda = Cuda(Attachment(Session(), host(tmp_path), "numba.cuda"), target)
    is_older = release.has(traits.HAS_CTYPES)
    loaded = backend._for_import(is_older, release.has(traits.SEEKS_OLD_TYPES))
    loaded += backend._for_gpu(is_older, windows=False)
    left = [repair for repair in backend.all_repairs() if repair not in loaded]
    concerned = {repair.code for repair in left if not cuda.is_spared(repair)}
    assert concerned == {"redirector", "nemo-bf16"}  # which act before any target loads


@pytest.fixture
def listed(monkeypatch):
    calls, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: calls.append(folder) or listdir(folder))
    return calls


def test_a_folder_is_read_once_until_it_changes(tmp_path, listed, monkeypatch):
    (tmp_path / "b").touch()
    monkeypatch.setattr(listings, "_SETTLED_SECONDS", 0.02)
    time.sleep(0.05)
    assert [listings.listdir(str(tmp_path)) for _ in range(3)] == [("b",)] * 3
    assert len(listed) == 1
    (tmp_path / "a").touch()
    assert listings.listdir(str(tmp_path)) == ("a", "b")
    shutil.rmtree(tmp_path)
    assert listings.listdir(str(tmp_path)) == ()


def test_a_folder_that_has_just_changed_is_read_every_time(tmp_path, listed, monkeypatch):
    monkeypatch.setattr(listings, "_SETTLED_SECONDS", 3600)
    listings.listdir(str(tmp_path)), listings.listdir(str(tmp_path))
    assert len(listed) == 2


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


class Ours(NamedTuple):
    first: int
    second: str = "b"


@pytest.mark.parametrize(
    "make",
    [
        lambda kind: kind(1),
        lambda kind: kind(second="c", first=2).second,
        lambda kind: kind(1, "x")._replace(first=3)._asdict(),
        lambda kind: repr(kind(1)),
        lambda kind: copy.deepcopy(kind(1, "x")),
        lambda kind: kind(),
        lambda kind: kind(1, 2, 3),
        lambda kind: kind(1, first=2),
        lambda kind: kind(1, third=2),
        lambda kind: kind(second="c"),
        lambda kind: setattr(kind(1), "first", 2),
    ],
)
def test_our_values_behave_as_named_tuples_do(make):
    def outcome(kind):
        try:
            return make(kind)
        except (TypeError, AttributeError) as error:
            return type(error)

    assert outcome(Ours) == outcome(collections.namedtuple("Ours", "first second", defaults="b"))


@pytest.mark.parametrize("added", [False, True])
def test_a_toolkit_is_read_again_only_if_it_has_changed(added, tmp_path, monkeypatch):
    toolkit(tmp_path / "cuda", "12.4")
    machine = host(tmp_path, environ={"CUDA_HOME": str(tmp_path / "cuda")})
    for folder in (tmp_path / "cuda").rglob("*/"):
        os.utime(folder, (0, 0))
    scanner, read, defect = Scanner(machine), [], binaries.defect
    inventory.from_settings(machine, scanner)
    if added:
        write(tmp_path / "cuda/lib64/libcublas.so.12")
    monkeypatch.setattr(binaries, "defect", lambda *args: read.append(args) or defect(*args))
    pieces = inventory.discover(machine, Target(), Driver(), scanner).pieces
    assert bool(read) == added == any(piece.kind == "cublas" for piece in pieces)
