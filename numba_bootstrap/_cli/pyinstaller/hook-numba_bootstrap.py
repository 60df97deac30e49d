"""PyInstaller runs this for an application that imports numba_bootstrap."""

from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

from numba_bootstrap._cli.pyinstaller import files
from numba_bootstrap._runtime.watchlist import TARGETS

datas = files()
excludedimports = ["numba_bootstrap._cli", "numba_bootstrap.selftest"]
# The tables name our modules, so PyInstaller sees no import of them.
hiddenimports = collect_submodules("numba_bootstrap", lambda m: m not in excludedimports)
# We read the source of a target that is later than our table, and where it asks NumPy for names.
module_collection_mode = {row.package: "pyz+py" for row in TARGETS}
binaries = []

for row in (row for row in TARGETS if row.redirector and find_spec(row.redirector)):
    # Its finder wants files, and so does cuda.core, which picks a folder as it loads.
    # No .pth file runs to start that finder: our repair does.
    hiddenimports.append(row.redirector)
    module_collection_mode.update(dict.fromkeys((row.redirector, row.package, "cuda"), "py"))
    specs = filter(None, map(find_spec, (row.package, "cuda")))
    for root in (Path(folder) for spec in specs for folder in spec.submodule_search_locations):
        for file in filter(Path.is_file, root.rglob("*")):
            place = file.parent.relative_to(root.parent)
            if {"tests", "__pycache__"}.isdisjoint(place.parts):
                is_code = file.suffix in (".so", ".pyd")
                (binaries if is_code else datas).append((str(file), str(place)))
                if is_code or file.suffix == ".py":  # so that what they import comes too
                    hiddenimports.append(".".join([*place.parts, file.name.partition(".")[0]]))
