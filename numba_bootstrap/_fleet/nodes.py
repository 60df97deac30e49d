"""Which nodes have given a whole report, and which have not."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Any, Iterable

from .._core.saved_text import Unreadable
from . import differences, streams
from .labels import MOST_NODES

_MOST_FACTS = 2000  # of different names, in all the reports together
_RANK = re.compile(r"(?<![0-9])[0-9]{1,6}$")  # at the end of a label, as in `default2` or `1,2`


class Fleet:
    """The facts of each node that has a whole report, and the names of the others."""

    def __init__(self) -> None:
        self.nodes: dict[str, dict[str, str]] = {}
        self._lacking: dict[str, int | None] = {}  # and its rank, where that is known
        self._shared: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        self._fact_names: set[str] = set()
        self._names: Counter[str] = Counter()
        self._seen: set[object] = set()
        self._ranks: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)  # by job and size

    def read(self, file: str, blocks: Iterable[str]) -> None:
        """Add the reports of one file."""
        sound: dict[int | None, bool] = {}  # by rank: whether nothing shows that it has failed
        labels, failed, has_sizes = set(), set(), False
        for output in streams.split_by_process(blocks):
            if isinstance(output, streams.Failed):
                failed.add(output.rank)
                continue
            label, report, host = output
            place = f"label {label} of {file}" if label else file
            job = _job(report)
            rank = job[2] if job else _rank(label)
            labels.add(label)
            has_sizes = has_sizes or bool(job)
            if report and self._add(report, label, file):
                is_sound = report.get("ok", True) and report.get("usable", True)
                sound[rank] = sound.get(rank, True) and is_sound
            else:
                host, sound[rank] = str(report.get("host", "")) if report else host, False
                self._lacking[self._unique(f"{host} ({place})" if host else place, "")] = rank
        silent = set() if has_sizes else _gaps(labels)
        word = "label" if all(map(str.isdigit, labels)) else "rank"
        for rank in sorted(silent | failed):
            if sound.get(rank, sound.get(None, True)):
                self._lacking[f"{word} {rank} of {file}"] = rank
        if not (labels or failed):
            self._lacking[file] = None

    def _add(self, report: dict[str, Any], label: str, file: str) -> bool:
        """False for a report that lacks something. One that is here already is passed over."""
        try:
            facts = differences.facts(report)
        except (LookupError, TypeError, AttributeError):
            return False
        if (key := tuple(facts.items())) not in self._shared:
            self._shared[key] = facts
            self._fact_names.update(facts)
        facts, job = self._shared[key], _job(report)
        name = str(report.get("host") or label or file)
        identity = (name, label, str(report.get("time")), job, id(facts))
        if identity not in self._seen:
            self._seen.add(identity)
            self.nodes[self._unique(name, label or file)] = facts
            if job:
                self._ranks[job[:2]][job[2]] += 1
        if len(self._fact_names) > _MOST_FACTS:
            raise Unreadable(f"the reports have more than {_MOST_FACTS:,} different facts")
        return True

    def _unique(self, name: str, place: str) -> str:
        if len(self.nodes) + len(self._lacking) >= MOST_NODES:
            raise Unreadable(f"there are more than {MOST_NODES:,} nodes")
        name += f" ({place})" if place and name in self._names else ""
        self._names[name] += 1
        return f"{name} #{self._names[name]}" if self._names[name] > 1 else name

    @property
    def lacking(self) -> list[str]:
        """Those with no whole report: by what the files show, and by the sizes of the jobs."""
        absent = [
            (rank, size)
            for (_, size), counts in self._ranks.items()
            for most in [max(counts.values())]  # two jobs may have one name
            for rank in range(size)
            if counts[rank] < most
        ]
        # An empty file may be any one of them.
        known = set(self._lacking.values()) if len(absent) > len(self._lacking) else None
        more = [] if known is None else [f"rank {r} of {n}" for r, n in absent if r not in known]
        return [*self._lacking, *dict.fromkeys(more)]


def _job(report: dict[str, Any] | None) -> tuple[str, int, int] | None:
    """The job's id and size, and the rank. A report from before 0.4 has none."""
    job = (report or {}).get("job")
    if not isinstance(job, dict) or not all(type(job.get(k)) is int for k in ("rank", "size")):
        return None
    return str(job.get("id")), min(job["size"], MOST_NODES), job["rank"]


def _rank(label: str) -> int | None:
    match = _RANK.search(label)
    return int(match[0]) if match else None


def _gaps(labels: set[str]) -> set[int]:
    """The ranks that have printed nothing, if the labels count up from 0."""
    stems = {_RANK.sub("", label) for label in labels}
    ranks = {rank for rank in map(_rank, labels) if rank is not None}
    # Hosts' names end in numbers too, and numbers that lie far apart may be ids of processes.
    is_ranked = len(stems) == 1 and re.fullmatch(r"(?i)|rank|default|.*,", stems.pop())
    if not is_ranked or len(ranks) < 2 or max(ranks) > 4 * len(ranks):
        return set()
    return set(range(max(ranks))) - ranks
