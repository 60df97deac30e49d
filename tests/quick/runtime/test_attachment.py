"""The rules by which a repair is applied or steps aside, on a package of the test's own."""

import gc
import importlib
import inspect
import struct
import sys
import warnings
import weakref
import zlib

import pytest

from numba_bootstrap import BootstrapError
from numba_bootstrap._backends import wake_at
from numba_bootstrap._core.errors import reworded
from numba_bootstrap._faults import Fault
from numba_bootstrap._runtime.repair import Instead, Repair
from numba_bootstrap._runtime.session import Session

FAULT = Fault("sample", "cause", "fix", errors=("the known error",))
FIRST = "calls = []\ndef find(lib, static=False):\n    calls.append(lib)\n    return lib, static\n"
SECOND = "def load():\n    return 'stock'\n"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """Imports a package with these two modules, under a session that applies these repairs."""
    monkeypatch.syspath_prepend(tmp_path)
    sessions = []

    def load(*repairs, first=FIRST, second=SECOND, disabled=(), strict=False):
        (tmp_path / "sample").mkdir()
        modules = {name: text for name, text in (("first", first), ("second", second)) if text}
        for name, text in {"__init__": f"from . import {', '.join(modules)}", **modules}.items():
            (tmp_path / f"sample/{name}.py").write_text(text)
        session = Session(disabled)
        session.strict, session.known_codes = strict, lambda: [FAULT.code]
        sessions.append(session)
        sys.meta_path.insert(0, session.hook)
        wake_at(session, "sample", lambda to, module: to.apply(*repairs) or to)
        return importlib.import_module("sample"), session

    with warnings.catch_warnings(record=True) as load.warnings:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", RuntimeWarning)
        yield load
    for session in sessions:
        session.hook.remove()
    for name in [name for name in sys.modules if name.startswith("sample")]:
        del sys.modules[name]


def two_hooks(needed=None):
    repair = Repair(FAULT, needed=None if needed is None else lambda to: needed)

    @repair.wraps(".first", "find")
    def find(to, original, lib):
        to.applied(repair, "found")
        return original(lib=lib.upper())

    @repair.wraps(".second", "load")
    def load(to, original):
        return "ours"

    return repair


def decorator(repair, when):
    if when == "in a call":
        return repair.wraps(".first", "find")
    return repair.before() if when == "before" else repair.when_ready


def test_a_wrapper_passes_on_what_it_does_not_know(upstream):
    first = (
        "def find(context, lib, static=False, *, added=0):\n    return context, lib, static, added"
    )
    sample, session = upstream(two_hooks(), first=first)
    assert sample.first.find(1, "a", True, added=2) == (1, "A", True, 2)
    assert sample.first.find(lib="a", context=1) == (1, "A", False, 0)
    assert (session.repairs, session.incompatible) == ({"sample": "found"}, {})
    assert str(inspect.signature(sample.first.find)) == "(context, lib, static=False, *, added=0)"


def test_a_call_that_does_not_fit_gets_the_originals_own_error(upstream):
    sample, session = upstream(two_hooks(True))
    with pytest.raises(TypeError, match=r"^find\(\) got an unexpected keyword argument 'other'"):
        sample.first.find("a", other=1)
    assert sample.first.find("a") == ("A", False) and not session.incompatible


@pytest.mark.parametrize("needed", [True, False, None])
@pytest.mark.parametrize(
    "changed, reason",
    [
        ({"second": "def open(): pass"}, "sample.second has no load"),
        ({"second": ""}, "there is no module sample.second"),
        ({"second": "load = 1"}, "load is not a plain function"),
        ({"first": FIRST.replace("lib", "name")}, "sample.first.find has no parameter lib"),
    ],
)
def test_a_repair_gets_all_of_its_hooks_or_none(upstream, changed, reason, needed):
    other = Repair("other")
    other.wraps(".first", "find")(lambda to, original: (*original(), "other"))
    sample, session = upstream(two_hooks(needed), other, **changed)
    assert sample.first.find("a") == ("a", False, "other")
    assert list(session.incompatible) == ["sample"] and reason in session.incompatible["sample"]
    said = [str(warning.message) for warning in upstream.warnings]
    assert len(said) == bool(needed) and all("The repair sample is needed" in s for s in said)


@pytest.mark.parametrize("needed, warned", [(None, 1), (False, 0)])
def test_a_known_error_shows_that_a_repair_was_needed(upstream, needed, warned):
    to = upstream(two_hooks(needed), second="")[1].attached["sample"]
    to.blame(ValueError("another error"))
    assert upstream.warnings == []
    for _ in range(2):
        to.blame(ValueError("the known error"))
    assert len(upstream.warnings) == warned


def test_a_hook_that_nobody_calls_any_more_is_found_out(upstream):
    session = upstream(two_hooks(True))[1]
    session.attached["sample"].blame(ValueError("the known error"))
    assert "no longer calls" in session.incompatible["sample"] and len(upstream.warnings) == 1


def test_strict_mode_refuses_a_needed_repair_that_is_incompatible(upstream):
    with pytest.raises(BootstrapError, match="The repair sample is needed"):
        upstream(two_hooks(True), second="", strict=True)


def test_strict_mode_lets_one_pass_that_is_not_needed(upstream):
    assert upstream(two_hooks(False), second="", strict=True)[1].incompatible


def test_a_disabled_repair_touches_nothing_and_is_silent(upstream):
    sample, _ = upstream(two_hooks(True), disabled=["sample"])
    assert sample.first.find("a") == ("a", False) and vars(sample.first.find) == {}
    assert upstream.warnings == []


@pytest.mark.parametrize("after_the_original", [False, True])
def test_if_our_code_fails_the_original_runs_once(upstream, after_the_original):
    repair = Repair(FAULT)
    repair.wraps(".first", "find")(lambda to, original: (after_the_original and original()).gone)
    sample, session = upstream(repair)
    assert sample.first.find("a") == ("a", False) and sample.first.calls == ["a"]
    assert "AttributeError" in session.incompatible["sample"]


@pytest.mark.parametrize("wrapper", ["passes it on", "fails over it", "replaces it"])
def test_an_error_of_the_originals_is_raised_once_and_keeps_nothing_alive(upstream, wrapper):
    repair = Repair(FAULT)

    @repair.wraps(".first", "find")
    def find(to, original):
        try:
            return original()
        except KeyError as error:
            if wrapper == "replaces it":
                raise Instead(reworded(error, "explained")) from None
            if wrapper == "fails over it":
                return error.gone
            raise

    sample, session = upstream(repair, first=FIRST.replace("return", "raise KeyError(1) #"))
    array = type("Array", (), {})()
    alive = weakref.ref(array)
    gc.disable()
    try:
        with pytest.raises(KeyError) as raised:
            sample.first.find("a", array)
        assert str(raised.value) == ("explained" if wrapper == "replaces it" else "1")
        del raised, array
        assert alive() is None
    finally:
        gc.enable()
    assert sample.first.calls == ["a"]
    assert bool(session.incompatible) == (wrapper == "fails over it")


@pytest.mark.parametrize(
    "error", [struct.error, zlib.error, type("Own", (Exception,), {}), KeyError]
)
@pytest.mark.parametrize("when", ["before", "when_ready", "in a call"])
def test_any_error_of_a_repairs_is_reported(upstream, error, when):
    def fail(*_):
        raise error("ours")

    repair = Repair(FAULT, needed=lambda to: True)
    repair.reads(".first", "find")
    decorator(repair, when)(fail)
    sample, session = upstream(repair)
    assert sample.first.find("a") == ("a", False) and len(upstream.warnings) == 1
    assert error.__name__ in session.incompatible["sample"]


def test_an_error_that_the_call_itself_has_says_nothing_against_a_repair(upstream):
    repair = Repair(FAULT)
    repair.wraps(".first", "find")(lambda to, original: {}["no GPU"])
    sample, session = upstream(repair, first=FIRST.replace("return", "raise KeyError(1) #"))
    with pytest.raises(KeyError, match="1"):
        sample.first.find("a")
    assert not session.incompatible and sample.first.calls == ["a"]


@pytest.mark.parametrize("where", ["before", "when_ready", "in the package"])
def test_after_ctrl_c_the_next_import_gets_each_repair_once(upstream, where, monkeypatch):
    monkeypatch.setattr(sys, "stops", [KeyboardInterrupt], raising=False)
    stop = "import sys\nif sys.stops: raise sys.stops.pop()\n"
    repair = two_hooks()
    repair.wraps(".first", "find")(lambda to, original: [original()])
    if where != "in the package":
        decorator(repair, where)(lambda to: exec(stop))
    with pytest.raises(KeyboardInterrupt):
        upstream(repair, second=stop * (where == "in the package") + SECOND)
    sample = importlib.import_module("sample")
    assert (sample.first.find("a"), sample.second.load()) == ([("A", False)], "ours")
