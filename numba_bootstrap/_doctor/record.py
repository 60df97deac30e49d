"""The record of the last self-test that passed on a GPU, for this environment and this host.

It is one JSON object: "format" (1), "time", and "facts", a flat map from a name to a value. A
reader takes those three keys from any format, so later formats may only add to them.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import socket
import time
from typing import Any, Mapping

from .._core import atomic
from .._core.host import Host
from .._core.standard import standard_modules
from .._faults import Finding, Level
from .._install import distributions
from .._runtime.backend import Context
from .._runtime.environment import MARK
from .known_variables import KNOWN, WATCHED

_FORMAT = 1
_VARIABLE = "variable "  # how such a fact's name starts
# Schedulers set the first anew for every job; the others only change what is printed.
_IGNORED = ("CUDA_VISIBLE_DEVICES", "NUMBA_BOOTSTRAP_DEBUG", "NUMBA_COLOR_SCHEME")


def _path(host: Host) -> str:
    with standard_modules():
        from platformdirs import user_data_dir

    # A cluster's nodes share one home, so each has a file of its own.
    key = hashlib.sha256(os.fsencode(f"{socket.gethostname()}\0{host.prefix}")).hexdigest()[:16]
    return os.path.join(user_data_dir("numba-bootstrap", False), f"selftest-{key}.json")


def _facts(host: Host, report: Mapping[str, Any]) -> dict[str, str]:
    driver = report["driver"] or {}
    facts = {
        "driver": " ".join(filter(None, (driver.get("version"), driver.get("path")))),
        "GPU": ", ".join(sorted({gpu["name"] for gpu in report["gpus"]})),
    }
    facts.update({f"library {kind}": found["path"] for kind, found in report["libraries"].items()})
    facts.update({f"package {name}": found for name, found in distributions.deciding(host).items()})
    for name, value in host.environ.items():
        if name.startswith(WATCHED) and name not in _IGNORED and MARK + name not in host.environ:
            facts[_VARIABLE + name] = value
    return _without_secrets(facts)


def _without_secrets(facts: Mapping[str, str]) -> dict[str, str]:
    unknown = (n for n in facts if n.startswith(_VARIABLE) and n[len(_VARIABLE) :] not in KNOWN)
    return {**facts, **dict.fromkeys(unknown, "set")}


def store(host: Host, report: Mapping[str, Any]) -> None:
    """Write the record, all at once. Where that is impossible, only this feature is lost."""
    record = {
        "format": _FORMAT,
        "time": time.strftime("%Y-%m-%d %H:%M"),
        "facts": _facts(host, report),
    }
    with contextlib.suppress(OSError, ImportError):
        atomic.write(_path(host), json.dumps(record, indent=1))


def check(context: Context) -> list[Finding]:
    """What differs from the record; nothing where there is no record that can be read."""
    host = context.host
    try:
        with open(_path(host), encoding="utf-8") as file:
            record = json.load(file)
        then, when = _without_secrets(record["facts"]), record["time"]
    except (OSError, ImportError, ValueError, LookupError, TypeError, AttributeError):
        return []
    now = _facts(host, context.report.to_dict())
    lines = [
        f"{name}: {then.get(name) or 'none'} -> {now.get(name) or 'none'}"
        for name in sorted({*then, *now})
        if then.get(name) != now.get(name)
    ]
    if not lines:
        return [
            Finding(
                Level.OK, "unchanged", f"Nothing has changed since the self-test passed, {when}."
            )
        ]
    text = "\n    ".join([f"Changed since the self-test passed, {when}:", *lines])
    return [Finding(Level.NOTE, "changed", text)]
