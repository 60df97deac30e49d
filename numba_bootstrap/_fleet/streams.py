"""Splits a job's output by process, using each line's prefix, and finds the reports in it.

Only reports that are not yet whole are held in memory.
"""

from __future__ import annotations

import json
import re
import tempfile
from collections import defaultdict
from itertools import islice
from typing import IO, Any, Iterable, Iterator, NamedTuple

from .._core.saved_text import Unreadable
from .labels import FIRST_KEY, MOST_NODES, Prefixes, label

_JSON_LINE = re.compile(
    r'\s*(?:"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:.*|,)?|[\]}],?|[\[{]|-?[0-9.e+-]+,?)\s*'
)
_JSON_START = re.compile(r'\s*\[?\{?\s*"')
_OPENING = re.compile(r'(?m)^\[?\{\s*"|\{\s*"schema"')
_SPLIT = 900  # a launcher may have cut a line of so many bytes: srun does at 1,024
_LONGEST = 1 << 20  # characters of a report, and of a line
_MOST_HELD = 1 << 28  # characters, of all the processes together
_MOST_TRIES = 20  # of places that start no report, in a row
_SAMPLE_LINES = 4000
# The ranks that a launcher says have failed: srun, Open MPI, torchrun and Intel MPI.
_FAILED = re.compile(
    r"srun: error: \S+ tasks? ([0-9][0-9,-]*): |process rank ([0-9]+) with PID"
    r"|Process name: \[\S*,([0-9]+)\]|\brank +: ([0-9]+) \(local_rank|= +RANK ([0-9]+) PID"
)


class Output(NamedTuple):
    """A whole report of one process; or none, and the host that a part of one has named."""

    label: str
    report: dict[str, Any] | None
    host: str = ""


class Failed(NamedTuple):
    """A rank that has failed, by its launcher's word."""

    rank: int


class _Process:
    """Gathers one process's lines of JSON, without whatever else it has printed."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = self.count = 0
        self._is_split = False
        self._next_try = 0  # so that a text which never parses is not read again for each line

    def add(self, name: str, piece: str) -> list[Output]:
        """Take a line, and give what it completes."""
        is_long = len(piece) > _SPLIT / 4 and len(piece.encode(errors="replace")) >= _SPLIT
        is_kept = self._is_split or _JSON_LINE.fullmatch(piece) or FIRST_KEY.search(piece)
        if not (is_kept or (is_long and _JSON_START.match(piece))):
            if not piece.endswith("{"):
                return []
            piece, is_long = "{", False  # after other output, which has not ended its line
        self._is_split = is_long
        self.pieces.append(piece if is_long else piece + "\n")
        self.size += len(piece) + 1
        may_end = piece.rstrip().endswith("}") and not piece.startswith("  ")
        if self.size > 2 * _LONGEST or (may_end and self.size >= self._next_try):
            return self.take(name)
        return []

    def take(self, name: str, is_last: bool = False) -> list[Output]:
        """The reports that are whole, and those before them that never will be."""
        text, found, end = "".join(self.pieces), [], 0
        for start, stop, report in _reports(text):
            found += [*_cut_short(name, text[end:start]), Output(name, report)]
            end = stop
        kept = len(text) if is_last else max(end, len(text) - _LONGEST)
        found += _cut_short(name, text[end:kept], is_last)
        self.pieces, self.size = [text[kept:]], len(text) - kept
        self._next_try = self.size * 5 // 4
        self.count += len(found)
        return found


def _reports(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    position, tries = 0, 0
    while tries < _MOST_TRIES and (opening := _OPENING.search(text, position)):
        start = text.index("{", opening.start())
        position, tries = start + 1, tries + 1
        try:
            document, stop = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            # The next report starts a line, unless it follows the end of another.
            position = max(position, text.find("\n", start)) if tries > 2 else position
            continue
        report = document.get("report", document)  # the self-test's holds one
        if isinstance(report, dict) and {"schema", "findings", "libraries"} <= report.keys():
            yield start, stop, {**report, "stages": document.get("stages", [])}
            position, tries = stop, 0


def _cut_short(name: str, text: str, is_last: bool = False) -> list[Output]:
    hosts = re.findall(r'"host"\s*:\s*"([^"\n]*)"', text)
    is_cut = FIRST_KEY.search(text) or '"findings"' in text
    if is_cut or (is_last and text.rstrip().endswith("{")):
        return [Output(name, None, host) for host in hosts or [""]]
    return []


def _outputs(
    lines: Iterable[str], prefixes: Prefixes, columns: tuple[int, ...]
) -> Iterator[Output]:
    processes: dict[str, _Process] = defaultdict(_Process)
    held = 0
    for words, rest in filter(None, map(prefixes.parted, lines)):
        name = label(words, columns)
        process = processes[name]
        held -= process.size
        yield from process.add(name, rest)
        held += process.size
        if len(processes) > MOST_NODES or held > _MOST_HELD:
            limits = f"{MOST_NODES:,} processes, with {_MOST_HELD >> 20} MiB of unfinished reports"
            raise Unreadable(f"it has the output of too many processes. The limit is {limits}")
    for name, process in processes.items():
        yield from process.take(name, is_last=True)
        if name and not process.count:  # lines without a label are the launcher's own
            yield Output(name, None)


def _lines(file: IO[str]) -> Iterator[str]:
    file.seek(0)
    return (line.rstrip("\n") for line in iter(lambda: file.readline(_LONGEST), ""))


def _failed(text: str) -> Iterator[Failed]:
    lines = (line for line in text.split("\n") if re.search("(?i)task|rank|name: ", line))
    for match in filter(None, map(_FAILED.search, lines)):
        for span in match[match.lastindex or 0].split(","):
            ends = [int(end[:9]) for end in span.split("-") if end] or [0]
            yield from map(Failed, range(ends[0], min(ends[-1], MOST_NODES) + 1))


def split_by_process(blocks: Iterable[str]) -> Iterator[Output | Failed]:
    """Yield each process's reports, and the failures that the launcher names."""
    # The prefixes must be known before the first line is read, and a pipe can be read only once.
    options: dict[str, Any] = {"encoding": "utf-8", "errors": "replace", "newline": "\n"}
    with tempfile.SpooledTemporaryFile(_LONGEST, "w+", **options) as file:
        for block in blocks:
            file.write(block)
            if any(word in block for word in ("error: ", "PID", "name: ", "local_rank")):
                yield from _failed(block)
        prefixes = Prefixes(_lines(file))
        columns, *others = prefixes.choices()
        if others:  # the words that tell processes apart are those that yield the most reports
            start = max(prefixes.first - _SAMPLE_LINES // 4, 0)
            sample = [
                line[: _SPLIT * 20] for line in islice(_lines(file), start, start + _SAMPLE_LINES)
            ]
            columns = max(
                (columns, *others),
                key=lambda choice: sum(bool(o.report) for o in _outputs(sample, prefixes, choice)),
            )
        yield from _outputs(_lines(file), prefixes, columns)
