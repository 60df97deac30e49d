def test_install_in_a_second_thread_waits_until_the_first_has_set_its_hooks(python):
    program = """
import json, threading, time, numba_bootstrap
from numba_bootstrap import _backends
numba_bootstrap.uninstall()
watch, begun, order = _backends.watch, threading.Event(), []
def slowly(*args):
    begun.set()
    time.sleep(0.3)
    watch(*args)
    order.append("hooked")
_backends.watch = slowly
threading.Thread(target=numba_bootstrap.install).start()
begun.wait()
numba_bootstrap.install()
print(json.dumps([*order, "returned"]))
"""
    assert python("-c", program).value == ["hooked", "returned"]
