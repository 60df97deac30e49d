import inspect
import re
import sys

from numba_bootstrap._explain.catalogue import FAULTS, SUBJECTS
from numba_bootstrap._faults import Fault


def test_every_declared_fault_is_listed_under_an_id_of_its_own():
    modules = [m for name, m in sys.modules.items() if name.startswith("numba_bootstrap.")]
    declared = {value for m in modules for value in vars(m).values() if isinstance(value, Fault)}
    assert declared == set(FAULTS.values())


def test_no_declaration_replaces_an_earlier_one_of_the_same_name():
    for subject in SUBJECTS:
        names = re.findall(r"(?m)^(\w+) = Fault\(", inspect.getsource(subject))
        assert names and sorted(names) == sorted(set(names))


def test_a_finding_is_a_case_of_one_fault_even_among_those_that_share_its_code():
    sharing = [fault for fault in FAULTS.values() if fault.code == "cuinit-failed"]
    assert len(sharing) > 1
    for fault in sharing:
        assert [other for other in sharing if fault.seen().is_a(other)] == [fault]
        assert fault.seen().to_dict()["code"] == "cuinit-failed"
