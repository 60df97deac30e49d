import json

import packaging

from ..trees import toolkit


def test_a_crash_of_ours_is_no_success_and_keeps_its_traceback(python):
    program = """
import json, numba_bootstrap
from numba_bootstrap._cuda.discovery import stock
stock.picks = lambda *args: 1 / 0
print(json.dumps(numba_bootstrap.status().to_dict()))
numba_bootstrap.install(strict=True)
"""
    result = python("-c", program)
    document = json.loads(result.stdout)
    assert not document["ok"] and not document["usable"] and {"host", "time"} <= document.keys()
    assert "in discover" in document["findings"][0]["found"]
    assert "BootstrapError: A step failed" in result.stderr


def test_with_no_numba_no_nvrtc_is_asked_for(python, tmp_path):
    toolkit(tmp_path / "cuda", "12.4")[3].unlink()
    (tmp_path / "packaging").symlink_to(packaging.__path__[0])  # all else is left off the path
    program = "import json, numba_bootstrap; print(json.dumps(numba_bootstrap.status().to_dict()))"
    document = python("-S", "-c", program, NUMBA_BOOTSTRAP_TOOLKIT=tmp_path / "cuda").value
    assert [f["code"] for f in document["findings"] if f["level"] == "fault"] == ["numba-missing"]
