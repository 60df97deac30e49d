from numba_bootstrap._explain.cases import find_cases
from numba_bootstrap._explain.catalogue import FAULTS

from .. import logs


def test_every_declared_text_is_found():
    frames = ("numba/cuda/cudadrv/driver.py f", "numba/core/typing/templates.py f")
    for fault in FAULTS.values():
        for error in fault.errors:
            text = error.replace("...", "7")
            # Some texts count only below Numba's frames, and some only below none.
            found = [*find_cases([logs.traceback(text, *frames)]), *find_cases([text])]
            assert fault.code in [case.fault.code for case in found], error
