"""PyInstaller runs this for an application that imports numba_bootstrap."""

from importlib.util import find_spec
from pathlib import Path

from numba_bootstrap._cli.pyinstaller import files

datas = files()
excludedimports = ["numba_bootstrap._cli", "numba_bootstrap.selftest"]
# The repairs read the target's source, to see which of them it needs.
module_collection_mode = {"numba": "pyz+py", "numba_cuda_mlir": "pyz+py"}
hiddenimports = []

if find_spec("_numba_cuda_redirector"):
    # numba-cuda's finder wants files, and no .pth file runs to start it: our repair does.
    from PyInstaller.utils.hooks import collect_data_files, collect_submodules

    sources = collect_data_files("numba_cuda", include_py_files=True, excludes=["**/tests"])
    modules = [
        f"{folder}/{Path(file).name.partition('.')[0]}"
        for file, folder in sources
        if file.endswith(".py")
    ]
    root = Path(find_spec("numba_cuda").origin).parent
    extensions = [file for file in root.rglob("*") if file.suffix in (".so", ".pyd")]
    binaries = [(str(file), str(file.parent.relative_to(root.parent))) for file in extensions]
    hiddenimports = [".".join(Path(module).parts) for module in modules if "__" not in module]
    hiddenimports += ["_numba_cuda_redirector", *collect_submodules("cuda")]
    module_collection_mode.update(_numba_cuda_redirector="py", numba_cuda="py", cuda="pyz+py")
    datas += sources
