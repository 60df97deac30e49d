import os

from numba_bootstrap._cuda.discovery import binding
from numba_bootstrap._neighbours import clang
from numba_bootstrap._rocm import ROOT_SETTINGS
from numba_bootstrap._rocm import discovery as rocm
from numba_bootstrap._rocm.planner import CAPTURED_ERRORS
from numba_bootstrap._runtime import environment
from numba_bootstrap._runtime.environment import OURS, Variables


def test_every_variable_that_we_set_is_one_that_a_child_takes_back():
    rocms = (*rocm.VARIABLES.values(), *ROOT_SETTINGS[:2], CAPTURED_ERRORS)
    assert {binding.VARIABLE, clang.SETTING, *rocms} == set(environment.OURS)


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
