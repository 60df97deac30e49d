"""The shape of the source, as docs/architecture.md gives it."""

import ast
import functools

import pytest

from .. import troubleshooting
from ..support.cache import REPO

SOURCE = REPO / "numba_bootstrap"
# A module may import from its own folder, and from any in a later row.
HOUSE = [
    "__main__",
    "_cli __init__",
    "selftest",
    "_doctor",
    "_backends",
    "_cuda _rocm _neighbours",
    "_runtime",
    "_core",
]
BACKEND = [
    "backend", "description variables", "repairs checks targets", "attachment libraries", "plan",
    "discovery", "releases", "__init__",
]  # fmt: skip
ALLOWED = {("repairs", "targets"), ("targets", "repairs")}
ENTRY = ("selftest", "__main__")  # `python -m numba_bootstrap.selftest` is the command line


def resolve(parts):
    """The module that a dotted name is, or lies in."""
    for name in (parts, (*parts, "__init__"), parts[:-1], (*parts[:-1], "__init__")):
        if name and SOURCE.joinpath(*name).with_suffix(".py").is_file():
            return name
    raise AssertionError(parts)


@functools.lru_cache(maxsize=None)
def imports():
    """Each module's imports from the package, wherever in the file they stand."""
    graph = {}
    for file in SOURCE.rglob("*.py"):
        module = file.relative_to(SOURCE).with_suffix("").parts
        graph[module] = {
            resolve(
                (*module[: -node.level], *filter(None, (node.module or "").split(".")), alias.name)
            )
            for node in ast.walk(ast.parse(file.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom) and node.level
            for alias in node.names
        }
    return graph


def goes_down(rows, source, target):
    floor = {name: i for i, row in enumerate(rows) for name in row.split()}
    return source == target or floor[source] < floor[target] or (source, target) in ALLOWED


def test_imports_go_one_way():
    wrong = []
    for module, targets in imports().items():
        for target in targets if module != ENTRY else ():
            inside = module[0] == target[0] and module[0] in ("_cuda", "_rocm")
            if not (
                goes_down(BACKEND, module[1], target[1])
                if inside
                else goes_down(HOUSE, module[0], target[0])
            ):
                wrong.append((module, target))
    assert wrong == []


def test_there_is_no_cycle():
    left = dict(imports())
    while any(not targets & left.keys() for targets in left.values()):
        left = {module: targets for module, targets in left.items() if targets & left.keys()}
    assert left == {}


def test_few_modules_lie_loose():
    assert len({file.stem for file in SOURCE.glob("*.py")} - {"__init__", "__main__"}) <= 3


def test_the_troubleshooting_page_is_that_of_the_declarations():
    assert troubleshooting.PAGE.read_text("utf-8") == troubleshooting.page()


@pytest.mark.parametrize("backend", ["_cuda", "_rocm"])
def test_repairs_have_one_signature(backend):
    functions = [
        node
        for file in (SOURCE / backend / "repairs").glob("*.py")
        for node in ast.parse(file.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef) and node.name == "apply"
    ]
    assert {(len(f.args.args), f.returns.value) for f in functions} == {(1, None)}
