"""These tests install real packages, and run them on machines of their own making."""

import shutil

import pytest

from ..support import cache, machine


@pytest.fixture(scope="session", autouse=True)
def _namespaces():
    """Where no such machine can be made, the tests skip before they download anything."""
    machine.unshare()


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """The project's files as a repository of their own, so that a build leaves the checkout clean."""
    folder = tmp_path_factory.mktemp("source")
    listed = cache.call(
        "git", "-C", cache.REPO, "ls-files", "-co", "--exclude-standard"
    ).splitlines()
    for name in filter(lambda name: (cache.REPO / name).is_file(), listed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(cache.REPO / name, folder / name)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test", "commit", "-m", "test"],
    ):
        cache.call("git", "-C", folder, *command)
    return folder
