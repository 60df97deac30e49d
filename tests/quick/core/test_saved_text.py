import io
import os
import random
import tracemalloc

import pytest

from numba_bootstrap._core import saved_text
from numba_bootstrap._explain.cases import find_cases

from ..saved import ARCHIVES

PTX = "ptxas application ptx input, line 9; fatal : Unsupported .version 8.7; current version is '8.4'"
LOG = f"epoch 1\nLinkerError: [222] Call to cuLinkAddData results in CUDA_ERROR_UNSUPPORTED_PTX_VERSION\n{PTX}\n"


@pytest.mark.slow
@pytest.mark.parametrize("filler", [b"step 12 loss 0.5\n", b"no line ever ends "])
def test_a_long_log_takes_no_more_memory_and_loses_no_error_between_blocks(filler):
    def peak(megabytes):
        data = (filler * (megabytes << 17))[: (megabytes << 20) - 10] + b" CUDA_ERROR_STUB_LIBRARY"
        file = io.BufferedReader(io.BytesIO(data))
        tracemalloc.start()
        try:
            assert len(find_cases(saved_text.blocks(file, 1))) == 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6) < 1.3 * peak(3)


@pytest.mark.parametrize("form", ARCHIVES)
def test_an_archive_is_read_and_one_that_is_cut_short_is_refused(form, cli):
    data = ARCHIVES[form](LOG)
    assert cli("explain", data) == cli("explain", LOG)
    status, output = cli("explain", data[:30])
    assert status == 2 and "cannot read" in output


@pytest.mark.parametrize("start", [b"", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf\x27\x1c", b"\x89PNG"])
def test_what_is_no_text_gets_no_all_clear(start, cli):
    status, output = cli("explain", start + bytes(random.Random(0).choices(range(256), k=2000)))
    assert status == 2 and "npack it first" in output


@pytest.mark.parametrize("command, limit", [("explain", 4), ("compare", 2)])
def test_a_file_past_the_limit_is_refused_unread(command, limit, cli, tmp_path):
    (tmp_path / "large").touch()
    os.truncate(tmp_path / "large", (limit << 30) + 1)
    status, output = cli(f"{command} {tmp_path / 'large'}")
    assert status == 2 and f"more than {limit} GiB" in output


@pytest.mark.parametrize("hole", [4, 4097, (1 << 20) + 5])
def test_a_rotated_log_is_read_past_its_hole(hole, cli):
    assert cli("explain", bytes(hole) + LOG.encode()) == cli("explain", LOG)
