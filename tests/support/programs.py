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
