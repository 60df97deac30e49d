"""Reports from many nodes: what sets the few apart, and what is wrong with them all."""

from __future__ import annotations

from collections import Counter
from typing import Any, List, Mapping, Tuple

from .._faults import Level

Groups = List[Tuple[str, List[str]]]  # each value of a fact and its nodes, the most common first
_SAME_PLACE = ("system", "torch", "nemo")  # findings that are facts, and have no key of their own
_UNUSABLE = "not usable"


def facts(report: Mapping[str, Any]) -> dict[str, str]:
    """What may set a node apart. Its name and the time do not."""
    gpus = Counter(gpu["name"] for gpu in report["gpus"])
    driver, target = report["driver"] or {}, report["target"] or {}
    wrong = [f for f in report["findings"] if f["level"] in (Level.FAULT, Level.WARNING)]
    libraries = sorted(report["libraries"].items())
    found = {
        **{f"{f['level']} {f['code']}": f["text"] for f in reversed(wrong)},
        **{
            f"{Level.FAULT} {s['name']}": s["detail"]
            for s in report["stages"]
            if s["status"] == "failed"
        },
        _UNUSABLE: "" if report.get("usable", True) else report["reason"],
        "driver": f"{driver['version']} (CUDA {driver['cuda']})".strip() if driver else "",
        "driver's file": driver.get("path", ""),
        "GPUs": ", ".join(f"{count} x {name}" for name, count in sorted(gpus.items())),
        "target": f"{target['name']} {target['version']}" if target else "",
        **{f["code"]: f["text"] for f in report["findings"] if f["code"] in _SAME_PLACE},
        **{kind: f"{p['version']} {p['path']}".strip() for kind, p in libraries},
        **report.get("packages", {}),
        "repairs": ", ".join(sorted(report["repairs"])),
        **dict(sorted(report["variables"].items())),
        "numba-bootstrap": report["version"],
    }
    return {name: str(value) for name, value in found.items()}


def find_differences(nodes: Mapping[str, Mapping[str, str]]) -> dict[str, Groups]:
    """The facts on which the nodes disagree, those that set the fewest apart first."""
    found = {}
    for name in dict.fromkeys(name for known in nodes.values() for name in known):
        groups: dict[str, list[str]] = {}
        for node, known in nodes.items():
            groups.setdefault(known.get(name) or "none", []).append(node)
        if len(groups) > 1:
            found[name] = sorted(groups.items(), key=lambda group: -len(group[1]))
    return dict(sorted(found.items(), key=lambda fact: -len(fact[1][0][1])))


def shared_problems(nodes: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """The faults and warnings that every node has, in the first one's words."""
    first = next(iter(nodes.values()))
    problems = (
        n for n in first if n.startswith((f"{Level.FAULT} ", f"{Level.WARNING} ", _UNUSABLE))
    )
    return {
        name: first[name] for name in problems if all(known.get(name) for known in nodes.values())
    }
