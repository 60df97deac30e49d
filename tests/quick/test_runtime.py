"""The hook, the patches and the variables, on modules of the test's own."""

import importlib
import os
import sys
import types

import pytest

from numba_bootstrap._runtime.environment import OURS, Variables
from numba_bootstrap._runtime.hook import ImportHook
from numba_bootstrap._runtime.patches import Patches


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


def test_the_hook_calls_back_around_a_module_and_leaves_no_trace(hook):
    events = []
    for event in ("before", "finally", "after"):
        hook.watch(
            "sample.*", event, lambda m, event=event: events.append((event, hasattr(m, "value")))
        )
    module = importlib.import_module("sample.good")
    assert events == [("before", False), ("finally", True), ("after", True)]
    assert (
        type(module.__loader__)
        is type(module.__spec__.loader)
        is importlib.machinery.SourceFileLoader
    )
    with pytest.raises(ZeroDivisionError):
        importlib.import_module("sample.bad")
    assert [event for event, _ in events[3:]] == ["before", "finally"]


def test_the_hook_finds_nothing_by_itself_and_can_be_removed(hook):
    hook.watch("sample.*", "after", pytest.fail)
    assert importlib.util.find_spec("sample.absent") is None
    spec = importlib.util.find_spec("sample.good")
    hook.remove()
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
    assert hook not in sys.meta_path


def test_a_wrapped_function_is_followed_to_its_copies_and_back(hook):
    good, copy = map(importlib.import_module, ("sample.good", "sample.copy"))
    original, patches = good.value, Patches()
    patches.wrap(good, "value", lambda original, args, kwargs: original() + 1)
    assert (good.value(), copy.value(), good.value.__name__) == (2, 2, "value")
    patches.undo()
    assert good.value is copy.value is original and (good.value(), vars(original)) == (1, {})


def test_an_undo_leaves_what_another_has_changed_since():
    owner, patches = types.SimpleNamespace(kept=1, changed=1), Patches()
    for name in ("kept", "changed", "added"):
        patches.set(owner, name, "ours")
    owner.changed = "theirs"
    patches.undo()
    assert vars(owner) == {"kept": 1, "changed": "theirs"}


def test_variables_are_marked_for_children_and_taken_back(monkeypatch):
    theirs, ours, later = OURS[:3]
    monkeypatch.setattr(os, "environ", {theirs: "stale"})
    variables = Variables()
    for name in (theirs, ours, later):
        variables.set(name, "1")
    inherited = dict(os.environ)
    os.environ[later] = "the user's"
    variables.undo()
    assert os.environ == {theirs: "stale", later: "the user's"}
    monkeypatch.setattr(os, "environ", inherited)
    Variables().drop_inherited()
    assert os.environ == {theirs: "1"}


def test_a_variable_that_only_looks_like_our_mark_stays(python):
    theirs = {"BOOTSTRAP_SET_SERVERS": "a:1", "SERVERS": "a:1", "BOOTSTRAP_SET_": "x"}
    show = f"import json, os; print(json.dumps([os.environ.get(name) for name in {list(theirs)}]))"
    for line in ("", "import numba_bootstrap; "):
        assert python("-c", line + show, **theirs).value == list(theirs.values())


def test_install_in_a_second_thread_waits_until_the_first_has_set_its_hooks(python):
    program = """
import json, threading, time, numba_bootstrap
from numba_bootstrap import _backends
numba_bootstrap.uninstall()
watch, begun, order = _backends.watch, threading.Event(), []
def slowly(*args):
    begun.set()
    time.sleep(0.3)
    watch(*args)
    order.append("hooked")
_backends.watch = slowly
threading.Thread(target=numba_bootstrap.install).start()
begun.wait()
numba_bootstrap.install()
print(json.dumps([*order, "returned"]))
"""
    assert python("-c", program).value == ["hooked", "returned"]
