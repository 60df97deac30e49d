"""The small program that `doctor` runs, stock and with the import."""

from __future__ import annotations

import math
from importlib import import_module
from typing import Any, Callable, Iterator

from ..._core.host import Host
from ..._report.trial import Step
from .. import architectures, can_open_device
from ..discovery import gpus
from ..target import RocmTarget


def _with_common_uses(target: RocmTarget) -> Callable[[Any], None]:
    index = target.global_index()

    def kernel(x: Any) -> None:
        i = index()
        if 0 <= i < x.size:
            x[i] = max(math.sin(x[i]), 2.0)

    return kernel


def steps(host: Host, target: RocmTarget) -> Iterator[str]:
    """Gives each step's name before it takes it."""
    yield Step.IMPORT
    api, values = target.load(), import_module("numpy").ones(2)
    if not can_open_device(host):
        yield Step.COMPILE
        for gpu in set(gpus(host)) or {architectures.DEFAULT}:
            target.compile(_with_common_uses(target), [values], gpu)
        return
    yield Step.CONTEXT
    target.device_name()
    yield Step.BUILD
    kernel = api.jit(_with_common_uses(target)).specialize(values)
    yield Step.LAUNCH
    kernel[1, values.size](values)
    if (values != 2).any():
        raise AssertionError("the kernel has missed its array")
