"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
import re

import pytest

from numba_bootstrap import _backends
from numba_bootstrap._runtime.watchlist import TARGETS, load

from ...support.cache import REPO

PACKAGE, QUICK = REPO / "numba_bootstrap", REPO / "tests/quick"


def test_each_quick_test_is_named_after_a_source_file():
    def plain(path, root):
        return [part.strip("_") for part in path.relative_to(root).with_suffix("").parts]

    sources = [plain(file, PACKAGE) for file in PACKAGE.rglob("*.py")]
    tests = [plain(file, QUICK) for file in QUICK.rglob("test_*.py")]
    tested = [[*test[:-1], test[-1][len("test_") :]] for test in tests if test[0] != "project"]
    assert tested and [names for names in tested if names not in sources] == []


def test_core_has_no_word_of_cuda_or_rocm():
    for file in PACKAGE.glob("_core/*.py"):
        words = r"(?i:cuda|rocm|nvvm|nvidia|\bhip\b)|NUMBA_(?!BOOTSTRAP)"
        assert not re.findall(words, file.read_text("utf-8")), file


def asks_which_target(source):
    """The lines that compare something with a target's name or module, or name its class."""
    names = {word for row in TARGETS for word in (row.name, row.module)}
    classes = {row.kind.rpartition(".")[2] for row in TARGETS}
    for node in ast.walk(ast.parse(source)):
        parts = ast.walk(node) if isinstance(node, ast.Compare) else ()
        if (
            names & {getattr(part, "value", None) for part in parts}
            or getattr(node, "id", "") in classes
        ):
            yield node.lineno


def test_only_a_targets_file_and_the_table_know_which_target_it_is():
    assert list(asks_which_target('a = t.name in ("numba.hip", "x")\nisinstance(t, Mlir)')) == [
        1,
        2,
    ]
    for file in PACKAGE.rglob("*.py"):
        if file.parent.name != "targets":
            assert not list(asks_which_target(file.read_text("utf-8"))), file


@pytest.mark.parametrize("backend", _backends.BACKENDS)
def test_each_file_of_a_repair_a_check_or_a_target_has_its_row(backend):
    registry = load(f"_{backend}.registry")
    targets = [row.kind.split(".")[2] for row in TARGETS if row.backend == backend]
    tables = {"repairs": registry.REPAIRS, "checks": registry.CHECKS, "targets": targets}
    for folder, rows in tables.items():
        assert {file.stem for file in PACKAGE.glob(f"_{backend}/{folder}/[!_]*.py")} == set(rows)
