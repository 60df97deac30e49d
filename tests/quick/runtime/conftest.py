import sys

import pytest

from numba_bootstrap._runtime.hook import ImportHook


@pytest.fixture
def hook(tmp_path, monkeypatch):
    """A hook in force, and a package `sample` to import."""
    (tmp_path / "sample").mkdir()
    sources = {
        "__init__": "",
        "good": "def value(): return 1",
        "bad": "1 / 0",
        "copy": "from .good import value",
    }
    for name, source in sources.items():
        (tmp_path / f"sample/{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    hook = ImportHook()
    sys.meta_path.insert(0, hook)
    yield hook
    hook.remove()
    for name in [name for name in sys.modules if name.startswith("sample")]:
        del sys.modules[name]
