import warnings

import pytest

from numba_bootstrap._cuda import switches

from ..trees import host


@pytest.mark.parametrize("value", ["1", " 2 ", "-1", "0", "00", "", "false", "true", "'1'", "1.0"])
@pytest.mark.parametrize("name", ["DISABLE_CUDA", "ENABLE_CUDASIM"])
def test_a_switch_is_read_as_numba_reads_it(name, value, tmp_path, monkeypatch):
    from numba.core import config

    with warnings.catch_warnings(), monkeypatch.context() as patch:
        warnings.simplefilter("ignore")
        patch.setenv(f"NUMBA_{name}", value)
        config.reload_config()
        numbas = bool(getattr(config, name))
    config.reload_config()
    machine = host(tmp_path, environ={f"NUMBA_{name}": value})
    assert switches(machine)[f"NUMBA_{name}"] == numbas
