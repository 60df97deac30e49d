"""What a user would run. Each program ends by printing JSON."""

# Compiles with the real libNVVM and libdevice, and needs no driver.
COMPILE = """
import hashlib, json, math, os, re, sys
from numba import cuda, float32

def kernel(x):
    x[0] = math.sin(x[1])

ptx = cuda.compile_ptx(kernel, (float32[:],), cc=(8, 0))[0]
assert ".entry" in ptx and ".extern .func" not in ptx
from numba.cuda.cudadrv import libs, nvvm
if sys.platform == "win32":
    loaded = [libs.get_cudalib(name) for name in ("nvvm", "cudart")]
else:
    loaded = re.findall(r"/.*lib(?:nvvm|nvidia-nvvm|cudart|nvrtc|nvJitLink)[.]so.*", open("/proc/self/maps").read())
print(json.dumps({
    "release": re.search(r"release ([0-9.]+)", ptx)[1],
    "ptx": hashlib.sha256(ptx.encode()).hexdigest(),
    "libraries": sorted({os.path.realpath(path) for path in loaded + [libs.get_libdevice()]}),
}))
"""

# Goes on to link and load the kernel, so it needs a driver or a stand-in.
LOAD = """
import json, math
from numba import cuda

@cuda.jit("void(float32[:])")
def kernel(x):
    x[0] = math.sin(x[1])

cuda.synchronize()
name = cuda.get_current_device().name
print(json.dumps(name.decode() if isinstance(name, bytes) else name))
"""

# The same, with a grid-wide barrier.
LOAD_BARRIER = LOAD.replace("x[0] = math.sin(x[1])", "cuda.cg.this_grid().sync()")

STATUS = "\nimport json, numba_bootstrap\nprint(json.dumps(numba_bootstrap.status().to_dict()))\n"

# Lets stock numba-cuda compile on a recent NumPy, so that a later fault shows.
LEND_ROW_STACK = "import numpy; numpy.row_stack = lambda arrays: numpy.vstack(arrays)\n"

# The same two on numba-cuda-mlir, which asks for the GPU's compute capability even to write PTX.
COMPILE_MLIR = COMPILE.replace(
    "from numba import cuda, float32",
    "from numba_cuda_mlir import tools\n"
    "tools.get_gpu_compute_capability = lambda kind=str: (8, 0) if kind is tuple else 'sm_80'\n"
    "from numba_cuda_mlir import cuda\nfloat32 = cuda.float32",
).replace("numba.cuda.cudadrv", "numba_cuda_mlir.numba_cuda.cudadrv")
LOAD_MLIR = LOAD.replace("numba", "numba_cuda_mlir").replace(
    '"void(float32[:])"', "cuda.void(cuda.float32[:])"
)

# Runs FIRST in one thread, and holds that thread as it starts to execute the module HELD. Then runs
# SECOND in another, until that has finished or waits for a module. Only then does the first go on,
# with an import of its own. Modules are kept few, so that any can be HELD. A deadlock exits with 1.
RACE = """
import _thread, faulthandler, sys, time
faulthandler.dump_traceback_later(30, exit=True)
held, done, threads = [], [], {}

def second_waits():
    frame = sys._current_frames().get(threads.get("second"))
    return "second" in done or bool(frame and frame.f_code.co_name == "acquire" and "importlib" in frame.f_code.co_filename)

def hold(event, args):
    is_first = event == "exec" and _thread.get_ident() == threads.get("first")
    if is_first and not held and getattr(getattr(sys.modules.get(HELD), "__spec__", None), "_initializing", False):
        held.append(True)
        looks = 0
        while looks < 5:  # a lock that is free is passed in an instant
            looks = looks + 1 if second_waits() else 0
            time.sleep(0.002)
        import colorsys

def run(name, code):
    threads[name] = _thread.get_ident()
    try:
        exec(code, {})
    except BaseException:
        sys.excepthook(*sys.exc_info())
        done.append("failed")
    done.append(name)

assert HELD not in sys.modules
sys.addaudithook(hold)
_thread.start_new_thread(run, ("first", FIRST))
while not held:
    time.sleep(0.002)
_thread.start_new_thread(run, ("second", SECOND))
while not {"first", "second"} <= set(done):
    time.sleep(0.002)
assert "failed" not in done
"""

# A node with the driver in FIRST_NODE fills Numba's cache. Then this one prints its count of hits.
TWO_NODES = """
import os, subprocess, sys
with open("shared.py", "w") as file:
    file.write("from numba import cuda\\n@cuda.jit('void(float32[:])', cache=True)\\ndef kernel(x): x[0] = 1")
line = "import numba_bootstrap; " if "numba_bootstrap" in sys.modules and "FILLED_STOCK" not in os.environ else ""
node = {**os.environ, "LD_LIBRARY_PATH": os.environ["FIRST_NODE"]}
subprocess.run([sys.executable, "-c", line + "import shared"], env=node, capture_output=True)
from shared import cuda, kernel
kernel[1, 1](cuda.device_array(1, 'float32'))
print(sum(kernel.stats.cache_hits.values()))
"""


def on_target(program, target):
    """The program, with its imports changed if the target is numba-cuda-mlir."""
    if target != "numba-cuda-mlir":
        return program
    program = program.replace("from numba import float32", "float32 = cuda.float32")
    return program.replace("from numba import cuda", "from numba_cuda_mlir import cuda")
