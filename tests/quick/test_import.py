"""The import line and the autoload file, in interpreters that are in odd states."""

import os
import shutil
import stat

import pytest

from numba_bootstrap._runtime.workers import WAITER

from .test_released import RELEASED

LAZY = """
import importlib.util
spec = importlib.util.find_spec("ast_canopy")
spec.loader = importlib.util.LazyLoader(spec.loader)
sys.modules["ast_canopy"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["ast_canopy"])
"""
TRAP = "type('Trap', (), {'__getattribute__': lambda *_: os._exit(7)})()"
WATCHED = ("numba.cuda", "numba", "multiprocessing.spawn", "joblib.externals.loky.backend.spawn")
STATES = [
    *(f"sys.{name} = {value}"
      for name in ("argv", "executable", "prefix", "base_prefix", "stderr")
      for value in ("None", "[]", "[None]", "b'x'")),
    *(f"del sys.{name}" for name in ("argv", "executable", "prefix", "base_prefix")),
    *(f"sys.modules[{name!r}] = {value}"
      for name in (*WATCHED, "ast_canopy")
      for value in ("None", "type(sys)('stub')", TRAP)),
    *(f"sys.modules[{name!r}] = None" for name in ("os", "__future__", "site", "_thread")),
    "sys.path += [None, b'/', 7, '/a\\0/..']",
    "sys.meta_path = tuple(sys.meta_path)",
    "os.mkdir('gone'); os.chdir('gone'); os.rmdir('../gone')",
    LAZY,
]  # fmt: skip


@pytest.fixture
def packages(tmp_path):
    """Stand-ins for packages that we repair. Each says that it has been executed."""
    for name in ("numba", "joblib", "ast_canopy"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text(f"print('executed {name}')")


@pytest.mark.parametrize("state", STATES)
def test_the_import_raises_and_loads_nothing(state, python, packages):
    program = f"""
import os, sys
{state}
before = set(sys.modules)
import numba_bootstrap
new = [name for name in set(sys.modules) - before if "bootstrap" not in name and name != "__future__"]
os.write(1, repr(new).encode())
os._exit(0)
"""
    result = python("-u", "-c", program)
    assert (result.returncode, result.output) == (0, "[]")


ATTACHED = (
    "print(int('ast_canopy' in sys.modules['numba_bootstrap._runtime.session'].current().attached))"
)


@pytest.mark.parametrize(
    "steps",
    [f"exec({WAITER!r}, {{}}); import ast_canopy",
     f"{LAZY}import numba_bootstrap; sys.modules['ast_canopy'].__file__"],
    ids=["autoload's first import", "a lazy module"],
)  # fmt: skip
def test_a_package_is_repaired_as_it_executes(steps, python, packages):
    assert python("-c", f"import sys\n{steps}\n{ATTACHED}").value == 1


@pytest.mark.parametrize(
    "line", ["import numba_bootstrap", f"exec({WAITER!r}, {{}})"], ids=["line", "autoload"]
)
def test_ctrl_c_in_our_import_loses_nothing(line, python, packages):
    program = f"""
import sys
stops = [KeyboardInterrupt]
def interrupt(event, args):
    if event == "exec" and "_rocm/startup" in str(args[0]) and stops: raise stops.pop()
sys.addaudithook(interrupt)
for step in ({line!r}, "import ast_canopy"):
    try: exec(step)
    except KeyboardInterrupt: exec(step)
assert not stops
{ATTACHED}"""
    assert python("-c", program, NUMBA_BOOTSTRAP_BACKEND="rocm").value == 1


@pytest.fixture
def command(python, tmp_path):
    """Runs one of ours under a strict umask, in an environment whose site-packages is tmp_path."""

    def run(*words):
        program = f"""
import os, sys, sysconfig
os.umask(0o077)
sysconfig.get_path = lambda name: {str(tmp_path)!r}
from numba_bootstrap.__main__ import main
sys.exit(main({words!r}))
"""
        return python("-c", program)

    return run


def test_every_user_can_read_the_autoload_file(command, tmp_path):
    assert command("enable").returncode == 0
    files = list(tmp_path.glob("numba_bootstrap_autoload.*"))
    assert files and all(os.stat(file).st_mode & stat.S_IROTH for file in files)


@pytest.mark.parametrize("release, number", [("0.1.0", 1), ("0.2.0", 2), ("0.3.0", 3)])
@pytest.mark.parametrize("words", [["explain"], ["run", "-c", "pass"]], ids=str)
def test_a_command_replaces_an_outdated_autoload_file_and_says_so(
    release, number, words, command, tmp_path
):
    assert "autoload" not in command(*words).output and not list(tmp_path.iterdir())
    shutil.copy(RELEASED / release / "numba_bootstrap_autoload.pth", tmp_path)
    assert f"outdated format {number}, and has been replaced" in command(*words).stderr
    renewed = {file: file.read_text() for file in tmp_path.iterdir()}
    assert "autoload" not in command(*words).output
    command("enable")
    assert renewed == {file: file.read_text() for file in tmp_path.iterdir()}
