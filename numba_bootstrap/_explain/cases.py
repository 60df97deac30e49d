"""The faults in a log, by its structure: from a fault's own words down to a mere exception."""

from __future__ import annotations

import re
from bisect import bisect
from functools import lru_cache
from itertools import islice
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from .._cuda.plan import clues
from .._faults import Fault, FixedBy, driver, neighbours, packages, program, rocm, toolkit
from .._faults.packages import HIDDEN_PACKAGE, NUMBA_MISSING
from .._install.requirements import numpy_bound
from . import blame, libraries, sieve, speakers, statuses, tracebacks
from .catalogue import FAULTS
from .page import Page, pattern

MOST_GIB = 4
# By the fault's own words; by a status, a missing name or a crash; with several causes, or none.
SURE, LIKELY, UNSURE = "sure", "likely", "unsure"
_MOST_MATCHES = 50  # of one kind on one page
_SAME_ERROR = 500  # two signs that are this near are taken for one error's
_STATUS_NAME = re.compile(r"(?:nvJitLinkError: |[A-Z]+_)ERROR_[A-Z_]+|CudaAPIError: \[[0-9]+\]")
# These say no more than a status does, so any other text beside them takes their place.
_VAGUE = (
    packages.NO_SHARED_LIBRARY,
    toolkit.NVVM_REFUSES,
    toolkit.CPP_FAILED,
    program.TYPING,
    program.WRONG_ARGUMENTS,
)
# These explain a missing name, whichever package has asked for it.
_WHOEVER_ASKS = (
    HIDDEN_PACKAGE,
    NUMBA_MISSING,
    packages.NOT_NUMBA,
    packages.BROKEN_NUMBA,
    rocm.NO_ROC,
    rocm.HIP_LACKS,
)
# The kinds of sign, the most specific first.
_OWN_TEXT, _STRUCTURE, _VAGUE_TEXT, _EXCEPTION = range(4)
_READERS: dict[
    Callable[[Page], Iterator[tuple[Fault, re.Match[str], str]]], tuple[int, sieve.Clue]
] = {
    statuses.read: (_STRUCTURE, statuses.CLUE),
    tracebacks.missing_names: (_STRUCTURE, tracebacks.CLUE_OF_MISSING),
    tracebacks.changed_calls: (_STRUCTURE, tracebacks.CLUE_OF_CHANGED),
    libraries.read: (_STRUCTURE, libraries.CLUE),
    tracebacks.crashes: (_STRUCTURE, tracebacks.CLUE_OF_CRASH),
    tracebacks.while_setting_up: (_EXCEPTION, tracebacks.CLUE_OF_SETTING_UP),
}


def _numpy_command(error: str) -> str:
    """With Numba named too, pip keeps to its other bound."""
    return numpy_bound(error) and f'pip install numba "{numpy_bound(error)}"'


# For some faults, the numbers in the error add a sentence to the answer.
_DETAILS: dict[Fault, Callable[[str], str]] = {
    FAULTS["ptx-version"]: clues.advice_for_ptx,
    toolkit.LIBNVVM_UNFIT: lambda text: clues.toolkit_for(clues.architecture(text)),
    packages.NUMPY_SKEW: _numpy_command,
}


class Case(NamedTuple):
    """A fault, and the first line that shows it, or tells the most of it."""

    fault: Fault
    number: int
    line: str
    told: str  # what the log adds to the declaration
    certainty: str
    foreign: str = ""  # the package in which it arose, if the import does not reach that
    packages: tuple[str, ...] = ()  # those to change, the likeliest first

    @property
    def is_setup(self) -> bool:
        """Whether the set-up is at fault, and not the program."""
        return self.fault.fixed_by != FixedBy.PROGRAM

    @property
    def is_repaired(self) -> bool:
        """Whether the import repairs it, whatever its cause."""
        return self.fault.fixed_by == FixedBy.IMPORT and not self.fault.causes and not self.foreign

    def to_dict(self) -> dict[str, Any]:
        """The case as JSON has it, less the advice."""
        place = {"line": self.number, "text": self.line, "detail": self.told}
        kind = {"code": self.fault.code, "setup": self.is_setup, "certainty": self.certainty}
        why = {"cause": self.fault.cause, "repaired": self.is_repaired}
        return {**kind, **place, **why, "packages": list(self.packages)}


class _Sign(NamedTuple):
    kind: int
    fault: Fault
    start: int
    end: int
    told: str = ""
    weight: int = 0  # of a text, the letters that are fixed


@lru_cache(maxsize=None)
def _clues() -> dict[Any, sieve.Clue]:
    """Of each fault with one of its texts, and of each reader."""
    texts = {
        (fault, error): sieve.clue_of(error)
        for fault in FAULTS.values()
        for error in fault.errors
        if not _STATUS_NAME.fullmatch(error)  # which the call may give another meaning
    }
    return {**texts, **{read: clue for read, (_, clue) in _READERS.items()}}


def _kind(fault: Fault, usual: int) -> int:
    if fault is packages.SETTING_UP:
        return _EXCEPTION
    return _VAGUE_TEXT if fault in _VAGUE else usual


def _fits_traceback(page: Page, fault: Fault, position: int) -> bool:
    """Whether a fault's text stands where that fault would have put it."""
    if tracebacks.is_source(page, position):
        return False
    if fault is packages.NO_LINKER_PACKAGE:  # Numba asks for one only by an old setting
        return not tracebacks.is_numbas(tracebacks.asker(page, position))
    if fault is FAULTS["driver-symbols"]:
        frames = page.frames(position)
        return not frames or any(file.endswith("driver.py") for file, _ in frames)
    return fault is not FAULTS["min-max"] or not tracebacks.is_outside_typing(page, position)


def _signs(page: Page, hinted: list[Any]) -> Iterator[_Sign]:
    for fault, error in (key for key in hinted if key not in _READERS):
        weight = len(error.replace("...", ""))
        for match in islice(pattern(error).finditer(page.text), _MOST_MATCHES):
            if fault is program.TYPING and tracebacks.points_into_package(page, match.start()):
                yield _Sign(_VAGUE_TEXT, packages.TYPING_IN_PACKAGE, *match.span())
            elif _fits_traceback(page, fault, match.start()):
                meant = speakers.meant(page, fault, *match.span())
                yield _Sign(_kind(fault, _OWN_TEXT), meant, *match.span(), weight=weight)
    for read, (kind, _) in _READERS.items():
        for fault, match, told in islice(read(page), 10 * _MOST_MATCHES if read in hinted else 0):
            meant = speakers.meant(page, fault, *match.span())
            yield _Sign(_kind(fault, kind), meant, *match.span(), told * (meant is fault))


def _gives_way(page: Page, sign: _Sign, other: _Sign) -> bool:
    """Whether the other sign is of the same error, and more specific."""
    overlaps = other.start < sign.end and sign.start < other.end
    if overlaps and other.kind == sign.kind:
        return other.weight > sign.weight
    if overlaps and sign.fault in (packages.OUT_OF_STEP, neighbours.NOT_BUILT):
        return other.kind == _OWN_TEXT and _holds_for_asker(page, other)
    if overlaps and other.fault in (packages.OUT_OF_STEP, program.NOT_IMPORTED):
        return not _holds_for_asker(page, sign)
    is_near = other.start - _SAME_ERROR < sign.end and sign.start < other.end + _SAME_ERROR
    # A program's fault may follow from the set-up's, so it hides only what says next to nothing.
    if other.fault.fixed_by == FixedBy.PROGRAM and sign.fault.fixed_by != FixedBy.PROGRAM:
        return is_near and sign.kind >= _VAGUE_TEXT and other.kind < sign.kind
    return is_near and other.kind < sign.kind


def _holds_for_asker(page: Page, sign: _Sign) -> bool:
    """Whether a fault's text for a missing name is true of the package that has asked for it."""
    package = tracebacks.asker(page, sign.start)
    is_repaired = sign.fault.fixed_by == FixedBy.IMPORT and (
        not package or tracebacks.is_numbas(package)
    )
    return is_repaired or sign.fault in _WHOEVER_ASKS


def _case(page: Page, sign: _Sign) -> Case:
    fault = sign.fault
    told = _DETAILS[fault](page.around(sign.start, sign.end, 250)) if fault in _DETAILS else ""
    certainty = SURE if sign.kind == _OWN_TEXT else LIKELY
    if fault.causes or fault in (packages.SETTING_UP, driver.NEW_STATUS, packages.CRASH_IN_NUMBA):
        certainty = UNSURE
    place = sign.start, sign.end
    if fault is toolkit.OLD_ASSEMBLER:
        told = f"The assembler is {speakers.assembler(page, *place)}."
    line, foreign = page.excerpt(*place), speakers.outsider(page, *place)
    changed = blame.to_change(page, fault, *place)
    return Case(
        fault, page.number(sign.start), line, told or sign.told, certainty, foreign, changed
    )


def find_cases(blocks: Iterable[str]) -> list[Case]:
    """Each fault once, in the order of the text; those of the set-up first."""
    found: dict[Fault, Case] = {}
    guessed: dict[Fault, Case] = {}  # from a mere exception, which counts only if nothing else does
    for page, hinted in sieve.pages(blocks, _clues()):
        signs = [s for s in _signs(page, hinted) if not tracebacks.is_restated(page, s.end)]
        signs.sort(key=lambda sign: sign.start)
        starts = [sign.start for sign in signs]
        for sign in signs:
            kept = guessed if sign.kind == _EXCEPTION else found
            known = kept.get(sign.fault)
            if known and (known.told or sign.fault not in _DETAILS):
                continue
            first, end = (bisect(starts, sign.start + 4 * side * _SAME_ERROR) for side in (-1, 1))
            if not any(_gives_way(page, sign, other) for other in signs[first:end]):
                case = _case(page, sign)
                kept[sign.fault] = case if known is None or case.told else known
    if len(guessed) > 1:
        guessed.pop(packages.SETTING_UP, None)
    setup = [case for case in found.values() if case.is_setup] or list(guessed.values())
    return setup + [case for case in found.values() if not case.is_setup]
