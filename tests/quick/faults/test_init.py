from numba_bootstrap._explain.catalogue import FAULTS
from numba_bootstrap._faults.settings import REPAIR_OFF


def test_every_warning_says_whether_results_can_be_trusted():
    warned = [fault.seen() for fault in FAULTS.values() if fault.level == "warning"]
    assert len(warned) > 8 and all("result" in finding.text for finding in warned)
    assert "result" not in REPAIR_OFF.seen(level="note").text
