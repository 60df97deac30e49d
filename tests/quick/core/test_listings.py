import os
import shutil
import time

import pytest

from numba_bootstrap._core import listings


@pytest.fixture
def listed(monkeypatch):
    calls, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: calls.append(folder) or listdir(folder))
    return calls


def test_a_folder_is_read_once_until_it_changes(tmp_path, listed, monkeypatch):
    (tmp_path / "b").touch()
    monkeypatch.setattr(listings, "_SETTLED_SECONDS", 0.02)
    time.sleep(0.05)
    assert [listings.listdir(str(tmp_path)) for _ in range(3)] == [("b",)] * 3
    assert len(listed) == 1
    (tmp_path / "a").touch()
    assert listings.listdir(str(tmp_path)) == ("a", "b")
    shutil.rmtree(tmp_path)
    assert listings.listdir(str(tmp_path)) == ()


def test_a_folder_that_has_just_changed_is_read_every_time(tmp_path, listed, monkeypatch):
    monkeypatch.setattr(listings, "_SETTLED_SECONDS", 3600)
    listings.listdir(str(tmp_path)), listings.listdir(str(tmp_path))
    assert len(listed) == 2
