import copy
import importlib
import importlib.util
import pickle
import sys
import threading
import time

import pytest

from numba_bootstrap._runtime.session import Session


def test_the_hook_calls_back_around_a_module_and_leaves_no_trace(hook):
    events = []
    for event in ("before", "after"):
        hook.watch(
            "sample.*",
            event,
            lambda m, error, event=event: events.append((event, hasattr(m, "value"), type(error))),
        )
    module = importlib.import_module("sample.good")
    assert events == [("before", False, type(None)), ("after", True, type(None))]
    assert (
        type(module.__loader__)
        is type(module.__spec__.loader)
        is importlib.machinery.SourceFileLoader
    )
    with pytest.raises(ZeroDivisionError):
        importlib.import_module("sample.bad")
    assert events[3:] == [("after", False, ZeroDivisionError)]


def test_the_hook_finds_nothing_by_itself_and_can_be_removed(hook):
    hook.watch("sample.*", "after", pytest.fail)
    assert importlib.util.find_spec("sample.absent") is None
    spec = importlib.util.find_spec("sample.good")
    hook.remove()
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
    assert hook not in sys.meta_path


@pytest.fixture
def session(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("import time; time.sleep(0.2)")
    monkeypatch.syspath_prepend(tmp_path)
    session = Session()
    sys.meta_path.insert(0, session.hook)
    yield session
    session.hook.remove()
    sys.modules.pop("slow", None)


def test_our_loader_can_be_copied_and_pickled(session):
    session.hook.once_executed("slow", lambda module: None)
    loader = importlib.util.find_spec("slow").loader
    assert isinstance(loader, importlib.machinery.SourceFileLoader)
    copies = (copy.copy(loader), copy.deepcopy(loader), pickle.loads(pickle.dumps(loader)))
    assert {other.path for other in copies} == {loader.path}


def test_a_callback_fires_once_while_another_thread_imports(session):
    fired = []
    session.hook.watch("slow", "before", lambda module, error: None)
    thread = threading.Thread(target=importlib.import_module, args=["slow"])
    thread.start()
    while "slow" not in sys.modules:
        time.sleep(0.001)
    session.hook.once_executed("slow", fired.append)
    thread.join()
    assert len(fired) == 1
