"""Asks NVML for the driver's release and the GPUs: `python -S nvml.py LIBRARY SECONDS`.

Numba never loads NVML, so a copy that crashes or hangs must not be loaded into the user's process.
This file imports nothing of ours, to start quickly.
"""

import ctypes
import sys

MARK = "nvml\t"  # starts each of our lines: a wrapper of NVML may print a banner of its own


def main(library: str) -> None:
    """Print the release, and a line for each GPU. Prints nothing if NVML does not start."""
    nvml = ctypes.CDLL(library)

    def text(function: str, *args: object) -> str:
        buffer = ctypes.create_string_buffer(96)
        getattr(nvml, function)(*args, buffer, len(buffer))
        return buffer.value.decode("ascii", "ignore")

    count, gpu = ctypes.c_uint(), ctypes.c_void_p()
    major, minor = ctypes.c_int(), ctypes.c_int()
    if nvml.nvmlInit_v2() != 0 or nvml.nvmlDeviceGetCount_v2(ctypes.byref(count)) != 0:
        return
    _say(text("nvmlSystemGetDriverVersion"))
    for index in range(count.value):
        failed = nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(gpu))
        capability = (ctypes.byref(major), ctypes.byref(minor))
        if not failed and nvml.nvmlDeviceGetCudaComputeCapability(gpu, *capability) == 0:
            uuid, name = text("nvmlDeviceGetUUID", gpu), text("nvmlDeviceGetName", gpu)
            _say(major.value, minor.value, uuid, name)


def _say(*fields: object) -> None:
    print("\n" + MARK + "\t".join(map(str, fields)), flush=True)


if __name__ == "__main__":
    import faulthandler

    faulthandler.dump_traceback_later(float(sys.argv[2]), exit=True)  # even if the parent is gone
    main(sys.argv[1])
