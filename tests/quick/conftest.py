"""The quick tier needs no network, root, compiler or GPU: only this interpreter and made-up files."""

import os
import sys

import pytest

from ..support.cache import REPO
from ..support.machine import execute


@pytest.fixture
def python(tmp_path):
    """Runs this interpreter afresh, kept from the machine's driver. Keywords are variables."""

    def run(*arguments, cwd=tmp_path, input="", **variables):
        environ = {"PYTHONPATH": REPO, "HOME": tmp_path, "PATH": os.defpath, "LANG": "C.UTF-8"}
        environ.update({"NUMBA_CUDA_DRIVER": 0, "NUMBA_BOOTSTRAP_BACKEND": "cuda", **variables})
        return execute([sys.executable, *arguments], environ, cwd=cwd, input=input)

    return run
