"""Writes docs/troubleshooting.md, docs/errors and the end of docs/libraries.md, from the source.

python -m tests.troubleshooting
"""

import sys

from numba_bootstrap import _backends
from numba_bootstrap._cuda.repairs.windows_binding import IN_CHILDREN
from numba_bootstrap._explain.catalogue import FAULTS, SUBJECTS
from numba_bootstrap._explain.statuses import STATUSES
from numba_bootstrap._faults import FixedBy
from numba_bootstrap._runtime import workers
from numba_bootstrap._runtime.watchlist import NEIGHBOURS, SPAWNERS, TARGETS, find

from .support.cache import REPO
from .support.tables import markdown

MARK = "<!-- Written by `python -m tests.troubleshooting`, from the declarations in the source. -->"
HEAD = """# Troubleshooting

Give your log to `numba-bootstrap explain`, which knows every error on these pages, or run
`numba-bootstrap doctor` on the machine. To look an error up yourself, search this page for a few of
its words. `...` stands for text that varies, and the code is the one in the JSON of both commands.
"""
WORDS = """## Words

- **libNVVM** is NVIDIA's compiler, which Numba uses. **libdevice** is its library of maths functions.
- **PTX** is what libNVVM writes. The driver, or NVIDIA's linker **nvJitLink**, turns it into machine code.
- **NVRTC** compiles CUDA C++, and **cudart** is CUDA's runtime library.
- To **lend** NumPy a name is to put a removed function's name back while Numba loads, and then take
  it away again. Your own code never sees it.
- To **relabel** PTX is to lower the version on its first line so that an older driver reads it. The
  driver still refuses instructions that it does not have.
- An **unsupported workaround** is a way to run kernels that NVIDIA does not support: relabelling, turning
  link-time optimisation off, or using the compiler that comes with the driver. It warns once, and
  `numba-bootstrap fix` ends it.
"""
# The faults that public threads report most, in that order.
COMMON = """library-search ptx-version version-skew/numpy-skew driver-symbols driver-missing
cuinit-failed/no-device runtime-version numpy-names binding-module min-max nvjitlink-shadowed lto-off
driver-library libnvvm-unfit cuinit-failed/forked"""
# The other faults have a page for each file of `_faults`.
PAGES = {
    "driver": "The driver, the GPU and WSL",
    "toolkit": "The CUDA toolkit",
    "packages": "Numba's versions and other packages",
    "settings": "Settings, and the import itself",
    "repairs": "Errors of the CUDA targets that the import repairs",
    "neighbours": "NeMo, torch, Numbast and the profiler",
    "rocm": "ROCm and DTK",
    "program": "Errors in the program, not in the set-up",
}
_FIXES = {
    FixedBy.IMPORT: "The import repairs it: it {}.",
    FixedBy.FIX: "Run `numba-bootstrap fix`, or {}.",
}


def _fix(fault, cause):
    if fault.causes:
        return markdown(["cause", "how to tell", "fix"], fault.causes)
    return f"{cause} {_FIXES.get(fault.fixed_by, 'Fix: {}.').format(fault.fix)}".lstrip()


def _entry(fault):
    """Its heading is its first error, which is what a reader has in hand; or else its cause."""
    first, *others = [error.strip() for error in fault.errors] or [""]
    quoted = f"`` {first} ``" if "`" in first else f"`{first}`"
    title = quoted if first else fault.cause.partition(":")[0].rstrip(".")
    fix = _fix(fault, "" if fault.cause == f"{title}." else fault.cause)
    also = "\n".join([" It also shows as:\n", "```", *others, "```"]) if others else ""
    return f"### {title}\n\n{fix}\n\nCode: `{fault.code}`.{also}\n"


def _page_of(fault):
    """That of its subject; for a repair's fault, that of the repair's package."""
    for subject in SUBJECTS:
        if any(value is fault for value in vars(subject).values()):
            return subject.__name__.rpartition(".")[2]
    owners = [
        name
        for name, module in sys.modules.items()
        if name.startswith("numba_bootstrap.")
        and any(value is fault for value in vars(module).values())
    ]
    return next((page for page in ("rocm", "neighbours") if f"._{page}." in owners[0]), "repairs")


def _statuses():
    rows = [
        [number, f"`{library}{name}`", fault.cause]
        for (library, number), (name, fault) in sorted(STATUSES.items())
    ]
    about = "The call that failed can change the meaning, which `numba-bootstrap explain` knows."
    return ["# Status codes\n", f"{about}\n", markdown(["number", "name", "cause"], rows) + "\n"]


def _wrapped():
    """For each repair, the functions that it wraps on any target."""
    targets = [find(row.kind) for row in TARGETS]
    packages = {find(f"_neighbours.{repair}"): [module] for module, repair in NEIGHBOURS.items()}
    packages.update({workers.REPAIR: SPAWNERS, IN_CHILDREN: ["subprocess"]})
    rows = {}
    for repair in _backends.repairs(*_backends.BACKENDS):
        for hook in (hook for hook in repair.hooks if hook.wrapper):
            own = [place for target in targets for place in target.names.get(hook.module, ())]
            for module, names in own or [(hook.module, hook.name)]:
                for package in packages.get(repair, [""]) if module[0] == "." else [""]:
                    for name in names.split("|"):
                        whole = f"{package}{module}".rstrip(".") + f".{name}"
                        rows.setdefault(repair.code, {})[f"`{whole}`"] = None
    return markdown(["repair", "wraps"], [[f"`{c}`", ", ".join(rows[c])] for c in sorted(rows)])


def pages():
    """The text of each file."""
    known = FAULTS.values()
    common = [FAULTS[name] for name in COMMON.split()]
    rare = sorted((f for f in known if f not in common), key=lambda f: (not f.errors, f.id))
    links = [f"- [{title}](errors/{name}.md)\n" for name, title in PAGES.items()]
    links.append("- [NVIDIA's status codes, by name and number](errors/statuses.md)\n")
    front = [HEAD, "Rarer errors have pages of their own:\n", "".join(links), "## Common errors\n"]
    parts = {"troubleshooting": [*front, *map(_entry, common), WORDS]}
    for name, title in PAGES.items():
        top = f"# {title}\n\nThe [common errors](../troubleshooting.md) are not repeated here.\n"
        parts[f"errors/{name}"] = [top, *(_entry(f) for f in rare if _page_of(f) == name)]
    parts["errors/statuses"] = _statuses()
    texts = {REPO / f"docs/{name}.md": "\n".join([MARK, *text]) for name, text in parts.items()}
    libraries = REPO / "docs/libraries.md"
    by_hand = libraries.read_text("utf-8").partition(MARK)[0]
    return {**texts, libraries: f"{by_hand}{MARK}\n\n{_wrapped()}\n"}


if __name__ == "__main__":
    for file, text in pages().items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, "utf-8")
