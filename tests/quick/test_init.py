import json

import pytest

from numba_bootstrap._runtime.autoload import AUTOLOAD_SOURCE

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
    [f"exec({AUTOLOAD_SOURCE!r}, {{}}); import ast_canopy",
     f"{LAZY}import numba_bootstrap; sys.modules['ast_canopy'].__file__"],
    ids=["autoload's first import", "a lazy module"],
)  # fmt: skip
def test_a_package_is_repaired_as_it_executes(steps, python, packages):
    assert python("-c", f"import sys\n{steps}\n{ATTACHED}").value == 1


@pytest.mark.parametrize(
    "line", ["import numba_bootstrap", f"exec({AUTOLOAD_SOURCE!r}, {{}})"], ids=["line", "autoload"]
)
def test_ctrl_c_in_our_import_loses_nothing(line, python, packages):
    program = f"""
import sys
stops = [KeyboardInterrupt]
def interrupt(event, args):
    if event == "exec" and "_rocm/planner" in str(args[0]) and stops: raise stops.pop()
sys.addaudithook(interrupt)
for step in ({line!r}, "import ast_canopy"):
    try: exec(step)
    except KeyboardInterrupt: exec(step)
assert not stops
{ATTACHED}"""
    assert python("-c", program, NUMBA_BOOTSTRAP_BACKEND="rocm").value == 1


def test_strict_mode_does_not_stick_and_is_not_bypassed_by_a_name(python, tmp_path):
    program = """
import numba_bootstrap
try:
    numba_bootstrap.install(strict=True)
except numba_bootstrap.BootstrapError:
    print(int(numba_bootstrap._runtime.session.current().strict))
"""
    assert python("-c", program).value == 0
    (tmp_path / "numba-bootstrap-demo.py").write_text("import numba_bootstrap")
    assert "BootstrapError" in python("numba-bootstrap-demo.py", NUMBA_BOOTSTRAP="strict").stderr


def test_explain_takes_an_exception_a_text_or_the_last_error(python):
    program = """
import json, sys, numba_bootstrap
error = RuntimeError("<b> CUDA_ERROR_SYSTEM_NOT_READY")
try:
    raise ValueError("wrapped") from error
except ValueError:
    answers = [numba_bootstrap.explain()]
sys.last_value = error
answers += [numba_bootstrap.explain(e) for e in (None, error, f"\\x1b[31m{error}\\r\\n")]
assert all("fabric manager" in str(a) and "&lt;b&gt;" in a._repr_html_() for a in answers)
print(json.dumps(answers[-1].to_dict()))
"""
    command = ("-m", "numba_bootstrap", "explain", "--json")
    printed = python(*command, input="<b> CUDA_ERROR_SYSTEM_NOT_READY").stdout
    assert python("-c", program).value == json.loads(printed)
    for argument, error in (("", "No error has been raised"), ("7", "type int")):
        assert error in python("-c", f"import numba_bootstrap as n; n.explain({argument})").stderr
