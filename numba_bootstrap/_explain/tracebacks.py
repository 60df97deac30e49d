"""What a traceback's frames tell: who has asked for a missing name, and where a process crashed."""

from __future__ import annotations

import re
from bisect import bisect
from itertools import islice
from typing import Iterator

from .._faults import Fault, driver, neighbours, packages, program
from .._faults.toolkit import DAMAGED_FILE
from .._runtime.watchlist import TARGETS
from .catalogue import FAULTS
from .page import QUOTE, REACH, Page

_PROVIDER = r"(numba|numba_cuda|numpy|llvmlite|cuda)((?:\.\w+)*)"
_MISSING = re.compile(
    rf"cannotimportname{QUOTE}(\w+){QUOTE}from{QUOTE}{_PROVIDER}{QUOTE}"
    rf"|module{QUOTE}{_PROVIDER}{QUOTE}hasnoattribute{QUOTE}(\w+)"
    rf"|Nomodulenamed{QUOTE}{_PROVIDER}\.(\w+){QUOTE}"
    rf"|{QUOTE}(np)\.()(\w+){QUOTE}wasremovedintheNumPy"
)
# Numba's own classes, which packages that extend it reach into.
_MISSING_MEMBER = re.compile(
    rf"{QUOTE}((?:CUDA|NVVM|_Kernel|Dispatcher|Driver|Runtime|\w*Linker|cuda\.[\w.]*CU)\w*)"
    rf"{QUOTE}(?:object)?hasnoattribute{QUOTE}(\w+)"
)
_CRASH = re.compile(
    r"(?i)Segmentationfault|segfault|Signal:?11(?![0-9])|SIGSEGV|exit(?:code|status):?(?:-11|139)\b"
    r"|accessviolation|(Buserror|SIGBUS)"
)
_LINKING = re.compile(
    rf"numba_cuda[\w/]*/cudadrv/driver\.py{QUOTE},line[0-9]+in(?:complete|load_module_image)"
)
# Any exception below one of these frames is the set-up's: they run nothing of the user's.
_BY_FRAME = (
    (re.compile(r"cudadrv/(?:nvvm\.py (?:get_arch_option|find_closest_arch)|runtime\.py )"),
     FAULTS["runtime-version"]),
    (re.compile(r"cuda/(?:cuda_paths|cudadrv/libs)\.py "), FAULTS["library-search"]),
    (re.compile(r"(?:^|cudadrv/)devices\.py _*getitem"), driver.NO_SUCH_INDEX),
    (re.compile(r"cuda/initialize\.py "), packages.SETTING_UP),
    (re.compile(r"/(?:numba|numba/cuda|llvmlite/binding|cuda/core)/__init__\.py (?:<module>)?$"),
     packages.IMPORT_FAILS),
)  # fmt: skip
_ASKS_NOTHING = re.compile("importlib|ctypes/|numba_bootstrap/")
# A name that starts so is that of a compiled module.
_EXTENSION = re.compile(r"\.(?:_(?!_)[a-z]|cy[a-z]|mviewbuf)\w*$|\.cext\b")
# What a call raises when the callee's parameters, or the types of its results, have changed.
_CHANGED = re.compile(
    r"TypeError:.{0,120}?(?:unexpectedkeywordargument|positionalarguments?|required(?:keyword|argu)"
    r"|hasincorrecttype|anintegerisrequired|cannotbeinterpretedasaninteger|Expected\w+,got"
    r"|int\(\)argumentmustbe)"
)
_SETS_UP = re.compile(r"numba(?:_cuda\w*)?/(?:.*/)?(?:__init__|devices|nvvm|nvrtc|codegen)\.py$")
# What follows an error that the import has caught, and raised anew with its cause and its fix.
_RESTATED = re.compile(
    r"(?:(?!Traceback).){0,2000}?directcauseofthefollowingexception:\n*Traceback"
    r"(?:(?!Traceback).){0,8000}?Fix:.{0,400}?(?:install|numba-bootstrap)",
    re.DOTALL,
)
_NUMBAS = {row.package for row in TARGETS}
# Any text that one of this module's readers can read has a word of each of its groups.
CLUE_OF_MISSING = [
    ("importname", "hasnoattribute", "nomodulenamed", "wasremovedin"),
    ("numba", "numpy", "llvmlite", "cuda"),
]
CLUE_OF_CRASH = [
    ("segmentationfault", "segfault", "signal", "sigsegv", "exitcode", "exitstatus",
     "accessviolation", "buserror", "sigbus"),
    ("cudadrv", "numba", "cuctx"),
]  # fmt: skip
CLUE_OF_CHANGED = [("typeerror",), ("numba",)]
CLUE_OF_SETTING_UP = [("error",), ("numba", "llvmlite", "cuda", "devices")]
_MAY_SET_UP = re.compile(
    r"cudadrv|cuda_paths|initialize\.py|devices\.py|(?:numba|cuda|binding|core)/+__init__"
)


def is_restated(page: Page, end: int) -> bool:
    """Whether the import has named the cause of the error that ends here, further down."""
    return bool(_RESTATED.match(page.text, end))


def package_of(file: str) -> str:
    """The installed package that holds a file; else the file's name."""
    parts = file.split("/")
    for index, part in reversed(list(enumerate(parts[:-1]))):
        if part.endswith("-packages") and not parts[index + 1].endswith(".egg"):
            return parts[index + 1].partition(".")[0]
    return next((part for part in parts if part in _NUMBAS), parts[-1])


def _packages(page: Page, position: int) -> list[str]:
    """Those of the frames above a place, the innermost first. Python's and ours ask for nothing."""
    return [
        package_of(file)
        for file, function in page.frames(position)
        if not (function.startswith("__getattr__") or _ASKS_NOTHING.search(file))
    ]


def asker(page: Page, position: int) -> str:
    """The package in which the error at this place arose; empty without a traceback."""
    return next(iter(_packages(page, position)), "")


def is_numbas(package: str) -> bool:
    """Whether this package is Numba, or one of its targets."""
    return package in _NUMBAS


def foreign(page: Page, position: int) -> str:
    """The package in which an error arose, if Numba has no part in its traceback."""
    above = _packages(page, position)
    is_repaired = any(is_numbas(p) or p in ("nemo", "ast_canopy", "numbast") for p in above)
    return next((p for p in above if not is_repaired and not p.endswith((".py", ">"))), "")


def is_source(page: Page, position: int) -> bool:
    """Whether this place is in a `raise` statement: IPython also shows those that did not run."""
    above = page.text[max(position - 120, 0) : position]
    return bool(re.search(rf"raise[\w.]+\(f?{QUOTE}[^'\n]*\Z", above))


def points_into_package(page: Page, position: int) -> bool:
    """Whether the line that a typing error shows below itself is an installed package's."""
    shown = re.search(rf"File{QUOTE}([^'\n]+)',line[0-9]+:", page.text[position : position + 3000])
    return bool(shown and "-packages/" in shown[1])


def is_outside_typing(page: Page, position: int) -> bool:
    """Whether a traceback shows a launch, and no call in the kernel that Numba was typing."""
    above = page.text[max(position - 8000, 0) : position].rpartition("Traceback(most")[2]
    return "dispatcher.py" in above and not re.search("templates.py|Function[(]<built-in", above)


def missing_names(page: Page) -> Iterator[tuple[Fault, re.Match[str], str]]:
    """Each name that is missing from Numba or from what it rests on."""
    for match in _MISSING.finditer(page.text):
        found = [group for group in match.groups() if group is not None]
        name = found.pop(0 if match[1] else 2)
        provider, inner = found[0].replace("np", "numpy"), found[1]
        if (provider + inner, name) == ("numba", "cuda") and not match[1]:
            yield program.NOT_IMPORTED, match, ""
        elif _is_unbuilt(page, match, f"{provider}{inner}.{name}"):
            yield neighbours.NOT_BUILT, match, f"The extension is {provider}{inner}.{name}."
        else:
            yield (
                packages.OUT_OF_STEP,
                match,
                _out_of_step(page, match, provider, f"{inner}.{name}"),
            )
    for match in _MISSING_MEMBER.finditer(page.text):
        if "numba" in page.around(*match.span()):
            yield (
                packages.OUT_OF_STEP,
                match,
                _out_of_step(page, match, "numba", f"'s {match[1]}.{match[2]}"),
            )


def _is_unbuilt(page: Page, match: re.Match[str], name: str) -> bool:
    """Whether a package misses a compiled module of its own."""
    innermost = [file for file, _ in page.frames(match.start()) if not _ASKS_NOTHING.search(file)]
    folder = "/".join(name.split(".")[: 1 + name.startswith("cuda.")])
    is_own = not innermost or f"/{folder}/" in f"/{innermost[0]}"
    return bool(_EXTENSION.search(name)) and is_own and "hasnoattribute" not in match[0]


def changed_calls(page: Page) -> Iterator[tuple[Fault, re.Match[str], str]]:
    """Each call between installed packages, with Numba among them, that does not fit its callee."""
    for match in _CHANGED.finditer(page.text):
        frames = [f for f, _ in page.frames(match.start()) if not _ASKS_NOTHING.search(f)]
        source = page.text[max(match.start() - 150, 0) : match.start()].rpartition("',line")[2]
        is_installed = frames and ("-packages/" in frames[0] or frames[0].endswith(".pyx"))
        # A wrapper only passes on what the user has given it.
        if not is_installed or "*" in source or "/tests/" in frames[0]:
            continue
        takes_input = re.search("int|incorrect|Expected", match[0][-20:])
        if any(_SETS_UP.search(f) for f in frames) or (
            is_numbas(package_of(frames[0])) and not takes_input
        ):
            yield packages.CHANGED_CALL, match, f"The call is in {package_of(frames[0])}."


def _out_of_step(page: Page, match: re.Match[str], provider: str, name: str) -> str:
    package = asker(page, match.start())
    installed = "NVIDIA's cuda packages" if provider == "cuda" else provider
    if package == provider:
        return (
            f"{package} misses its own {provider}{name}, so two releases are mixed: reinstall it."
        )
    if "unknownlocation" in page.text[match.end() : match.end() + 30]:
        return f"{provider}{name} has moved in a newer release; or else reinstall {installed}."
    who = package or "What imports it, which the text does not show,"
    return f"{who} is out of step with {installed}: it asks for {provider}{name}."


def crashes(page: Page) -> Iterator[tuple[Fault, re.Match[str], str]]:
    """Each crash with Numba in its trace, which may stand above or below it."""
    for match in _CRASH.finditer(page.text):
        near = re.sub("/+", "/", page.around(*match.span()))
        if match[1]:  # a library that is cut short is mapped, and then cannot be read
            yield from [(DAMAGED_FILE, match, "")] if "/cudadrv/" in near else []
        elif _LINKING.search(near):
            yield FAULTS["link-memory"], match, "It crashed as a kernel was linked or loaded."
        elif re.search(r"cudadrv/driver|cudadrv\.driver|cuCtx(?:GetDevice|Synchronize)_v2", near):
            yield FAULTS["driver-symbols"], match, "Numba's driver is in the trace."
        elif re.search(r"numba(?:_cuda\w*)?/(?:numba/)?cuda/", near):
            yield packages.CRASH_IN_NUMBA, match, ""


def while_setting_up(page: Page) -> Iterator[tuple[Fault, re.Match[str], str]]:
    """Each exception, of any class, that arose while a target was loading, or finding a library."""
    places = [match.start() for match in _MAY_SET_UP.finditer(page.text)]
    for match in re.finditer("Error:", page.text) if places else ():
        nearest = places[max(bisect(places, match.start()) - 1, 0)]
        if not 0 < match.start() - nearest < REACH:
            continue
        frames = map(" ".join, page.frames(match.start()))
        known = (fault for frame in frames for where, fault in _BY_FRAME if where.search(frame))
        yield from ((fault, match, "") for fault in islice(known, 1))
