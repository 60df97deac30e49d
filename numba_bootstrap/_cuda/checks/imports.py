"""Why the target does not import: NVIDIA's packages, Numba or Python are out of step with it."""

from typing import Iterator

from ..._core.versions import dotted, numbers
from ..._faults import Finding, Install
from ..._faults.packages import CORE_SKEW, NEW_PATHFINDER, OLD_PATHFINDER, UNKNOWN_PYTHON
from ..._install.installers import with_command
from ..._runtime.backend import Context
from ..plan.verdict import outgrown


def check(context: Context) -> Iterator[Finding]:
    """Read from the error that the target gave."""
    target = context.report.plan.facts.target
    if UNKNOWN_PYTHON.search(context.error):
        major, minor = (*target.release, 0, 0)[:2]
        later = Install((f"{target.distribution}>={major}.{minor + 1}",))
        text = f"{target.label} does not work with this Python."
        yield with_command(context.host, UNKNOWN_PYTHON.seen(text, install=later))
    finding = outgrown(target, context.error)
    if finding:  # the same as the plan's, where the table knows it too
        yield with_command(context.host, finding)
    if (missing := OLD_PATHFINDER.search(context.error)) and context.version("cuda-pathfinder"):
        newer = (f"cuda-pathfinder>{context.version('cuda-pathfinder')}",)
        finding = OLD_PATHFINDER.seen(found=missing[0], install=Install(newer, newer))
        yield with_command(context.host, finding)
    if (missing := NEW_PATHFINDER.search(context.error)) and context.version("cuda-bindings"):
        newer = (f"cuda-bindings>{context.version('cuda-bindings')},<{target.bindings[0] + 1}",)
        finding = NEW_PATHFINDER.seen(found=missing[0], install=Install(newer, newer))
        yield with_command(context.host, finding)
    skew = CORE_SKEW.search(context.error)
    if skew:
        needed = dotted(numbers(context.error[skew.end() :].partition(" ")[0]))
        text = f"cuda-core {context.version('cuda-core')} needs cuda-bindings >= {needed}; "
        text += f"found {context.version('cuda-bindings')}. `pip check` does not see this."
        older = (f"cuda-core<{dotted(numbers(skew[1])[:2])}",)
        yield with_command(context.host, CORE_SKEW.seen(text, install=Install(older, older)))
