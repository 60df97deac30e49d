"""Writes docs/troubleshooting.md from the declarations of the faults.

python -m tests.troubleshooting
"""

from numba_bootstrap._core.findings import Mender
from numba_bootstrap._doctor.catalogue import faults

from .support.cache import REPO
from .support.tables import markdown

PAGE = REPO / "docs/troubleshooting.md"
HEAD = """<!-- Written by `python -m tests.troubleshooting`, from the declarations in the source. -->
# Troubleshooting

Start with `numba-bootstrap doctor`, or give a log to `numba-bootstrap explain`.
The code is the one in its JSON, or the name of the repair there.
In an error, `...` stands for text that varies.
[Numbast](numbast.md) and [ROCm](rocm.md) have pages of their own.

- To **lend** NumPy a name is to put a removed function's name back while Numba loads, and then take
  it away again. Your own code never sees it.
- To **relabel** PTX, the compiler's output, is to lower the version on its first line so that an
  older driver reads it. The driver still refuses instructions that it does not have.
- A **last resort** is a way to run kernels that NVIDIA does not support: relabelling, turning
  link-time optimisation off, or using the compiler that comes with the driver. It warns once, and
  `numba-bootstrap fix` ends it.
"""
SECTIONS = {
    Mender.IMPORT: ("Mended by the import", "what the import does"),
    Mender.FIX: ("Mended by `numba-bootstrap fix`", "without `fix`"),
    Mender.USER: ("Yours to mend", "cure"),
}


def page():
    parts = [HEAD]
    for mender, (title, last) in SECTIONS.items():
        rows = [
            [
                "<br>".join(f"`{error.strip()}`" for error in f.errors),
                f.cause,
                f.cure,
                f"`{f.code}`",
            ]
            for f in sorted(faults(), key=lambda fault: not fault.errors)
            if f.mender == mender
        ]
        parts.append(f"## {title}\n\n{markdown(['error', 'cause', last, 'code'], rows)}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
