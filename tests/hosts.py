"""`python -m tests.hosts FIRST_SEED COUNT`: random host programs, stock and with the import.

A program is put together from how its packages get on the path, the order of its imports, its own
patches of Numba, files beside it, and Ctrl-C at some import. None may do worse with the import.
"""

import os
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from numba_bootstrap._runtime.autoload import AUTOLOAD_SOURCE

from .support import cache, installs, standins
from .support.machine import IMPORT
from .support.programs import COMPILE, LEND_ROW_STACK, LOAD

INSTALLS = (installs.NO_TOOLKIT, installs.BUILT_IN, installs.OLD_BUILT_IN, installs.NUMBA_CUDA)
DRIVERS = ({"release": "580.65"}, {"release": "570.86"}, {"gpu": "Tesla V100", "cc": (7, 0)})
WAYS = {
    "PYTHONPATH": "",
    "append": "sys.path.append({!r})",
    "insert": "sys.path.insert(0, {!r})",
    "addsitedir": "import site; site.addsitedir({!r})",
}
_ENTRIES = """
from numba.cuda import cuda_paths
from numba.cuda.cudadrv import libs
mine = dict(nvvm={0!r} + "/nvvm/lib64/libnvvm.so.4", libdevice={0!r} + "/nvvm/libdevice/libdevice.10.bc")
mine = {{key: cuda_paths._env_path_tuple("mine", path) for key, path in mine.items()}}
"""
# How people point Numba at a toolkit, after a forum post.
POINTERS = {
    "changes the dictionary": _ENTRIES + "cuda_paths.get_cuda_paths().update(mine)",
    "wraps the search": _ENTRIES
    + "search = libs.get_cuda_paths\nlibs.get_cuda_paths = lambda: {{**search(), **mine}}",
    "replaces its parts": _ENTRIES
    + "cuda_paths._get_nvvm_path = lambda: mine['nvvm']\n"
    + "cuda_paths._get_libdevice_path = cuda_paths._get_libdevice_paths = lambda: mine['libdevice']",
    "replaces open_cudalib": _ENTRIES
    + "import ctypes; from numba.cuda.cudadrv import nvvm\n"
    + "libs.open_cudalib = nvvm.open_cudalib = lambda lib: ctypes.CDLL(mine['nvvm'].info)",
    "replaces get_cudalib": _ENTRIES
    + "find = libs.get_cudalib\n"
    + "libs.get_cudalib = lambda lib, *a, **k: mine[lib].info if lib in mine else find(lib, *a, **k)",
}
PATCHES = (
    "import os; os.environ['CUDA_HOME'] = {0!r}",
    "from numba import config; config.CUDA_DEFAULT_PTX_CC = (8, 0)",
    "import functools; from numba import cuda; plain = cuda.compile_ptx\n"
    "cuda.compile_ptx = functools.wraps(plain)(lambda *a, **k: plain(*a, **k))",
    "import importlib; from numba.cuda.cudadrv import libs; importlib.reload(libs)",
    "from unittest import mock; from numba.cuda.cudadrv import libs\n"
    "with mock.patch.object(libs, 'get_cudalib', autospec=True): pass",
    "import warnings; warnings.simplefilter('error', RuntimeWarning)",
    *POINTERS.values(),
)
IMPORTS = ("import numpy", "import numba", "from numba import cuda", "import multiprocessing.spawn")
LINES = (IMPORT, IMPORT, f"exec({AUTOLOAD_SOURCE!r}, {{}})")
WORK = {
    "compiles": COMPILE,
    "compiles for the default": COMPILE.replace(", cc=(8, 0)", ""),
    "loads": LOAD + COMPILE,
    "moves memory": "import numpy; from numba import cuda\n"
    "assert cuda.is_available()\nprint(cuda.to_device(numpy.ones(3)).size)",
}
_PTX = re.compile('"ptx": "[0-9a-f]+"')
# A step that Ctrl-C ends is tried again, as in a notebook.
_RUNNER = """
import os, sys
sought = []
def interrupt(event, args):
    sought.extend(args[:1] if event == "import" else ())
    if event == "import" and args[0] == os.environ.get("INTERRUPT_AT"):
        del os.environ["INTERRUPT_AT"]
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
scope = {{"sys": sys}}
for step in {steps!r}:
    try:
        exec(step, scope)
    except KeyboardInterrupt:
        exec(step, scope)
print(scope["cuda"].__file__)
print("modules:", *sys.modules, *sought)
"""


def put_beside(folder, names):
    """Files of the user's with these modules' names. Each ends the process if it is executed."""
    for name in names:
        (folder / f"{name}.py").write_text(f"import os; os.write(2, b'{name}.py ran'); os._exit(7)")


def unloaded(modules):
    """The standard modules that are not among these."""
    return sorted(sys.stdlib_module_names - {name.partition(".")[0] for name in modules})


class Program:
    def __init__(self, seed, folder):
        chance, self.folder = random.Random(seed), folder
        self.chance, install = chance, chance.choice(INSTALLS)
        self.python = install.get()
        driver = standins.driver(folder / "driver", **chance.choice(DRIVERS))
        self.machine = {"LD_LIBRARY_PATH": driver, "path": [], "cwd": folder}

        def toolkit():
            return installs.system_toolkit(chance.choice(["12.4", "12.4", "13.0"]))

        if chance.random() < 0.5:
            self.machine["CUDA_HOME"] = toolkit()
        else:
            (folder / "root/usr/local").mkdir(parents=True)
            (folder / "root/usr/local/cuda").symlink_to(toolkit())
            self.machine["files"] = folder / "root"
        steps = [LEND_ROW_STACK] if install.numba_cuda else []
        packages = [cache.wheels(*installs.toolkit_wheels("12.9", linker=True))]
        packages += [] if install.numba_cuda else [cache.wheels("numba-cuda==0.4.0")]
        for package in chance.sample(packages, chance.randint(0, len(packages))):
            way = WAYS[chance.choice(list(WAYS))]
            steps += [way.format(str(package))] if way else []
            self.machine["path"] += [] if way else [package]
        patches = chance.sample(PATCHES, chance.randint(0, 2))
        later = [*chance.sample(IMPORTS, 2), *(patch.format(str(toolkit())) for patch in patches)]
        steps += chance.sample(later, len(later))
        place = chance.choice([0, chance.randint(0, len(steps))])
        self.steps = [*steps, WORK[chance.choice(list(WORK))]]
        self.with_import = [*self.steps[:place], chance.choice(LINES), *self.steps[place:]]

    def run(self, steps, **variables):
        """Its output if it succeeds, the modules that it has sought, and the whole result."""
        (self.folder / "main.py").write_text(_RUNNER.format(steps=steps))
        result = self.python.call("main.py", **self.machine, **variables)
        output, _, modules = result.stdout.partition("modules:")
        # The cache holds one library under several names, as hard links.
        files = sorted(os.stat(file).st_ino for file in re.findall('"(/[^"]+)"', output))
        output = re.sub(r"\[.*\]", str(files), output)
        return None if result.returncode else output, modules.split(), result


def attempt(seed):
    """What has become of a program: a few words, and a problem if it has done worse."""
    with tempfile.TemporaryDirectory(dir=cache.ROOT) as name:
        program = Program(seed, Path(name))
        steps = [step.strip().splitlines()[-1][:100] for step in program.with_import]
        about = f"seed {seed}: {program.python.prefix} {program.machine} {steps}"
        stock, modules, _ = program.run(program.steps)
        put_beside(program.folder, unloaded(modules) if stock else ())
        ours, modules, result = program.run(program.with_import)
        differs = stock and (ours != stock or result.warnings)
        # Where stock's toolkit can write PTX but not run it here, the import takes one that can.
        if differs and (not ours or program.run([*program.steps, LOAD])[0]):
            return "worse", f"{about}\nstock: {stock}\nours: {result.output}"
        if not ours:
            return "fails either way", ""
        own = [name for name in modules if name.startswith("numba_bootstrap.")]
        numbas = [name for name in modules if name.startswith("numba.cuda.")]
        at = program.chance.choice(program.chance.choice([own, numbas, modules]))
        # Many packages cannot be imported a second time. Ours must, whatever stock does.
        if at in own or program.run(program.steps, INTERRUPT_AT=at)[0]:
            again, _, result = program.run(program.with_import, INTERRUPT_AT=at)
            # A kernel that is compiled a second time has another name in its PTX.
            if not again or _PTX.sub("", again) != _PTX.sub("", ours):
                return "worse", f"{about}\nafter Ctrl-C at {at}: {result.output}\nbefore: {ours}"
        return "works either way" if stock else "works only with the import", ""


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(attempt, range(first, first + count)))
    print(*filter(None, (problem for _, problem in outcomes)), sep="\n\n")
    print(dict(Counter(outcome for outcome, _ in outcomes)))
    sys.exit(any(problem for _, problem in outcomes))
