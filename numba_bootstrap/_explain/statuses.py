"""Every status code of the driver, libNVVM, NVRTC and nvJitLink, and the fault that it means."""

from __future__ import annotations

import re
from typing import Iterator, Mapping

from .._faults import Fault, driver, neighbours, program, toolkit
from .._faults.driver import CONTEXT_REFUSED
from .._faults.toolkit import DAMAGED_FILE
from .catalogue import FAULTS
from .page import Page

DRIVER, NVVM, NVRTC, NVJITLINK = "CUDA_ERROR_", "NVVM_ERROR_", "NVRTC_ERROR_", "NVJITLINK_ERROR_"
_CODES: Mapping[str, Mapping[Fault, str]] = {
    DRIVER: {
        program.OUT_OF_MEMORY: "2 OUT_OF_MEMORY, 47 MULTICAST_RESOURCE_FULL, 711 TOO_MANY_PEERS",
        driver.NOT_STARTED: "3 NOT_INITIALIZED",
        FAULTS["driver-library"]: "34 STUB_LIBRARY",
        driver.OLD_DRIVER: """35 INSUFFICIENT_DRIVER, 36 CALL_REQUIRES_NEWER_DRIVER,
            227 INSUFFICIENT_LOADER_VERSION""",
        CONTEXT_REFUSED: "46 DEVICE_UNAVAILABLE, 216 CONTEXT_ALREADY_IN_USE",
        driver.NO_DEVICE: "100 NO_DEVICE",
        driver.NO_SUCH_DEVICE: "101 INVALID_DEVICE",
        driver.NOT_LICENSED: "102 DEVICE_NOT_LICENSED",
        toolkit.NVJITLINK_TOO_NEW: "200 INVALID_IMAGE, 300 INVALID_SOURCE",
        toolkit.LIBNVVM_UNFIT: "209 NO_BINARY_FOR_GPU",
        driver.HARDWARE: "214 ECC_UNCORRECTABLE, 220 NVLINK_UNCORRECTABLE, 226 CONTAINED",
        toolkit.INVALID_PTX: "218 INVALID_PTX",
        driver.NO_JIT: "221 JIT_COMPILER_NOT_FOUND, 223 JIT_COMPILATION_DISABLED",
        FAULTS["ptx-version"]: "222 UNSUPPORTED_PTX_VERSION",
        driver.CALL_REFUSED: "304 OPERATING_SYSTEM, 800 NOT_PERMITTED",
        driver.UNSUPPORTED: """215 UNSUPPORTED_LIMIT, 217 PEER_ACCESS_UNSUPPORTED,
            224 UNSUPPORTED_EXEC_AFFINITY, 225 UNSUPPORTED_DEVSIDE_SYNC, 811 CDP_NOT_SUPPORTED,
            801 NOT_SUPPORTED, 812 CDP_VERSION_MISMATCH""",
        driver.NOT_READY: "802 SYSTEM_NOT_READY, 919 FABRIC_NOT_READY",
        driver.MODULE_MISMATCH: "803 SYSTEM_DRIVER_MISMATCH",
        driver.NO_COMPATIBILITY: "804 COMPAT_NOT_SUPPORTED_ON_DEVICE",
        driver.MPS: """805 MPS_CONNECTION_FAILED, 806 MPS_RPC_FAILURE, 807 MPS_SERVER_NOT_READY,
            808 MPS_MAX_CLIENTS_REACHED, 809 MPS_MAX_CONNECTIONS_REACHED,
            810 MPS_CLIENT_TERMINATED""",
        driver.UNKNOWN_ERROR: "999 UNKNOWN",
        program.KERNEL_FAILED: """700 ILLEGAL_ADDRESS, 710 ASSERT, 714 HARDWARE_STACK_ERROR,
            715 ILLEGAL_INSTRUCTION, 716 MISALIGNED_ADDRESS, 717 INVALID_ADDRESS_SPACE,
            718 INVALID_PC, 719 LAUNCH_FAILED, 721 TENSOR_MEMORY_LEAK, 911 EXTERNAL_DEVICE""",
        program.BAD_LAUNCH: """701 LAUNCH_OUT_OF_RESOURCES, 703 LAUNCH_INCOMPATIBLE_TEXTURING,
            720 COOPERATIVE_LAUNCH_TOO_LARGE, 912 INVALID_CLUSTER_SIZE""",
        program.WATCHDOG: "702 LAUNCH_TIMEOUT",
        program.LINK_FAILED: """301 FILE_NOT_FOUND, 302 SHARED_OBJECT_SYMBOL_NOT_FOUND,
            303 SHARED_OBJECT_INIT_FAILED, 500 NOT_FOUND, 913 FUNCTION_NOT_LOADED""",
        driver.REFUSED_VALUE: "1 INVALID_VALUE, 201 INVALID_CONTEXT, 400 INVALID_HANDLE",
        program.WRONG_CONTEXT: """4 DEINITIALIZED, 202 CONTEXT_ALREADY_CURRENT,
            708 PRIMARY_CONTEXT_ACTIVE, 709 CONTEXT_IS_DESTROYED""",
        program.MISUSE: """5 PROFILER_DISABLED, 6 PROFILER_NOT_INITIALIZED,
            7 PROFILER_ALREADY_STARTED, 8 PROFILER_ALREADY_STOPPED, 205 MAP_FAILED,
            206 UNMAP_FAILED, 207 ARRAY_IS_MAPPED, 208 ALREADY_MAPPED, 210 ALREADY_ACQUIRED,
            211 NOT_MAPPED, 212 NOT_MAPPED_AS_ARRAY, 213 NOT_MAPPED_AS_POINTER,
            219 INVALID_GRAPHICS_CONTEXT, 401 ILLEGAL_STATE, 402 LOSSY_QUERY, 600 NOT_READY,
            704 PEER_ACCESS_ALREADY_ENABLED, 705 PEER_ACCESS_NOT_ENABLED,
            712 HOST_MEMORY_ALREADY_REGISTERED, 713 HOST_MEMORY_NOT_REGISTERED,
            900 STREAM_CAPTURE_UNSUPPORTED, 901 STREAM_CAPTURE_INVALIDATED,
            902 STREAM_CAPTURE_MERGE, 903 STREAM_CAPTURE_UNMATCHED, 904 STREAM_CAPTURE_UNJOINED,
            905 STREAM_CAPTURE_ISOLATION, 906 STREAM_CAPTURE_IMPLICIT, 907 CAPTURED_EVENT,
            908 STREAM_CAPTURE_WRONG_THREAD, 909 TIMEOUT, 910 GRAPH_EXEC_UPDATE_FAILURE,
            914 INVALID_RESOURCE_TYPE, 915 INVALID_RESOURCE_CONFIGURATION, 916 KEY_ROTATION,
            917 STREAM_DETACHED, 918 GRAPH_RECAPTURE_FAILURE""",
    },
    NVVM: {
        program.HOST_MEMORY: "1 OUT_OF_MEMORY, 2 PROGRAM_CREATION_FAILURE",
        toolkit.LIBNVVM_UNFIT: "3 IR_VERSION_MISMATCH, 7 INVALID_OPTION",
        toolkit.NVVM_REFUSES: "6 INVALID_IR, 9 COMPILATION",
        DAMAGED_FILE: "4 INVALID_INPUT",
        program.MISUSE: "5 INVALID_PROGRAM, 8 NO_MODULE_IN_PROGRAM, 10 CANCELLED",
    },
    NVRTC: {
        program.HOST_MEMORY: """1 OUT_OF_MEMORY, 2 PROGRAM_CREATION_FAILURE,
            14 PCH_CREATE_HEAP_EXHAUSTED""",
        toolkit.LIBNVVM_UNFIT: "5 INVALID_OPTION",
        toolkit.CPP_FAILED: "6 COMPILATION, 11 INTERNAL_ERROR",
        toolkit.PARTIAL_TOOLKIT: "7 BUILTIN_OPERATION_FAILURE",
        program.MISUSE: """3 INVALID_INPUT, 4 INVALID_PROGRAM,
            8 NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
            9 NO_LOWERED_NAMES_BEFORE_COMPILATION, 10 NAME_EXPRESSION_NOT_VALID,
            12 TIME_FILE_WRITE_FAILED, 13 NO_PCH_CREATE_ATTEMPTED, 15 PCH_CREATE, 16 CANCELLED,
            17 TIME_TRACE_FILE_WRITE_FAILED, 18 BUSY""",
    },
    NVJITLINK: {
        toolkit.LIBNVVM_UNFIT: """1 UNRECOGNIZED_OPTION, 13 ARCH_MISMATCH, 16 UNRECOGNIZED_ARCH,
            17 UNSUPPORTED_ARCH""",
        FAULTS["lto-off"]: "4 PTX_COMPILE, 5 NVVM_COMPILE, 6 INTERNAL, 14 OUTDATED_LIBRARY",
        program.HOST_MEMORY: "7 THREADPOOL",
        program.LINK_FAILED: """3 INVALID_INPUT, 8 UNRECOGNIZED_INPUT, 9 FINALIZE, 10 NULL_INPUT,
            12 INCORRECT_INPUT_TYPE, 15 MISSING_FATBIN""",
        program.MISUSE: "2 MISSING_ARCH, 11 INCOMPATIBLE_OPTIONS, 18 LTO_NOT_ENABLED",
    },
}  # fmt: skip
# cudart has the driver's numbers, and mostly its names.
_CUDARTS_NAMES = {
    "MemoryAllocation": 2, "InitializationError": 3, "DevicesUnavailable": 46,
    "InvalidKernelImage": 200, "NoKernelImageForDevice": 209, "LaunchFailure": 719,
    "InvalidDeviceFunction": 209, "InvalidDevicePointer": 1, "InvalidResourceHandle": 400,
    "InvalidConfiguration": 701, "DeviceUninitialized": 201, "SymbolNotFound": 500,
}  # fmt: skip
# Where the call changes what a result of the driver's means. The first row that fits holds.
_BY_CALL = (
    ("cuInit|cudaGetDeviceCount|cuDevicePrimaryCtxRetain", (999,), driver.BAD_STATE),
    ("cuInit", (1, 4, 201, 801), driver.BAD_STATE),
    ("cuInit", (-1,), FAULTS["driver-library"]),  # what a stub gave before CUDA 11.1
    ("cuInit", (2,), driver.NO_ADDRESS_SPACE),
    ("cuInit", (101,), driver.NO_DEVICE),
    ("cuInit|cudaGetDeviceCount", (302, 303, 500), driver.DRIVER_INCOMPLETE),
    ("cuDevicePrimaryCtxRetain|cuCtxCreate", (2, 101), CONTEXT_REFUSED),
    ("cuCtxGetDevice|cuCtxSynchronize", (1, 201, 709), FAULTS["driver-symbols"]),
    ("cuGetProcAddress", (500,), driver.OLD_DRIVER),
    ("cuLaunchKernel", (1,), program.BAD_LAUNCH),
    ("cuLinkComplete", (999,), program.LINK_FAILED),
)
# The driver does not name a file that it refuses, but Numba's line in the traceback tells: the one
# that links the user's own files passes `path`.
_ADDS_CUDADEVRT = re.compile(r"linker\.add_file_guess_ext\((?!path)")

# For each library and number, the name and the fault.
STATUSES = {
    (library, int(number)): (name, fault)
    for library, groups in _CODES.items()
    for fault, codes in groups.items()
    for number, name in map(str.split, codes.split(","))
}
_NUMBERS = {(library, name): number for (library, number), (name, _) in STATUSES.items()}
_BY_CUDART = {
    name.replace("_", ""): n for (library, name), n in _NUMBERS.items() if library == DRIVER
}
_BY_CUDART.update({name.upper(): number for name, number in _CUDARTS_NAMES.items()})

_SAYS = r"(?:error|result|status|returned|returns|gives|failed|with|code|[:=(\[])+"
_BY_NUMBER = (
    (DRIVER, r"\[(-?[0-9]+)\][Cc]alltocu|CudaAPIError[:(]\[?(-?[0-9]+)"),
    (DRIVER, r"UNKNOWN_CUDA_ERROR\((-?[0-9]+)\)"),
    (DRIVER, rf"cu[A-Z][A-Za-z]+?(?:_v2)?(?:\(0?\))?(?i:(?=[erf]){_SAYS})([0-9]+)"),
    (DRIVER, rf"(?i)(?:cuda(?:driver|runtime|execution)?(?=error|failed)|CUresult){_SAYS}([0-9]+)"),
    (DRIVER, r"cudaGetDeviceCount\(\)\..{0,150}?Error([0-9]+):"),  # as torch has it
    (NVVM, rf"(?i)nvvm{_SAYS}([0-9]+)"),
    (NVRTC, rf"(?i)nvrtc{_SAYS}([0-9]+)"),
    (NVJITLINK, rf"(?i)nvJitLink(?:[0-9]+\.[0-9]+)?{_SAYS}([0-9]+)"),
)  # fmt: skip
_BY_NAME = (
    (DRIVER, r"(?<!UNKNOWN_)CUDA_ERROR_(\w+)"),
    (NVVM, r"(?:NVVM_|nvvmError:)ERROR_(\w+)"),
    (NVRTC, r"NVRTC_ERROR_(\w+)"),
    (NVJITLINK, r"(?:NVJITLINK_|(?i:nvJitLink)Error:)ERROR_(\w+)"),
)
CLUE = [("cuda_error", "calltocu", "cudaapi", "cudaerror", "cudadriver", "curesult", "nvvm",
         "nvrtc", "nvjitlink", "cuinit", "cuctx", "cudevice", "cumodule", "culink", "cumem",
         "culaunch", "cudagetdevice", "cudaruntime", "cudaexecution", "cudafailed")]  # fmt: skip


def _whole_name(page: Page, names: list[str], match: re.Match[str]) -> str:
    """On a page, a name runs on into the next word. The start of a longer name is none."""
    name = max(filter(match[1].upper().startswith, names), key=len, default="")
    return name if name and page.ends_word(match.start(1) + len(name)) else ""


def _numbers(page: Page) -> Iterator[tuple[str, int, re.Match[str]]]:
    """Each status on a page. One with a name that we do not know has the number 0."""
    text = page.text
    for library, expression in _BY_NAME:
        names = [name for owner, name in _NUMBERS if owner == library]
        for match in re.finditer(expression, text):
            yield library, _NUMBERS.get((library, _whole_name(page, names, match)), 0), match
    for match in re.finditer(r"cudaError([A-Z]\w+)", text):
        if name := _whole_name(page, list(_BY_CUDART), match):
            yield DRIVER, _BY_CUDART[name], match
    for library, expression in _BY_NUMBER:
        for match in re.finditer(expression, text):
            number = int(match[match.lastindex or 0][:9])
            if (library, number) in STATUSES or re.search("[Cc]allto|CudaAPI|UNKNOWN_", match[0]):
                yield library, number, match


def read(page: Page) -> Iterator[tuple[Fault, re.Match[str], str]]:
    """Each status on a page: its fault, its place, and its name and number."""
    for library, number, match in _numbers(page):
        name, fault = STATUSES.get((library, number), ("", driver.NEW_STATUS))
        near = page.around(*match.span(), reach=80)
        for calls, numbers, meant in _BY_CALL:
            if library == DRIVER and number in numbers and re.search(calls, near):
                fault = meant
                break
        is_cudarts = match[0].startswith("cudaError")
        if is_cudarts and number == 209:  # cudart runs what was compiled beforehand
            fault = neighbours.NO_KERNEL_IMAGE
        refuses_file = number == 209 and "cuLinkAddFile" in near
        if refuses_file and _ADDS_CUDADEVRT.search(page.around(*match.span())):
            fault = FAULTS["grid-barrier/no-cudadevrt"]
        yield (
            fault,
            match,
            f"Status {number} is {library}{name}." if name and not is_cudarts else "",
        )
