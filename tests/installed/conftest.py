"""These tests install real packages, and run them on machines of their own making."""

import pytest

from ..support import machine


@pytest.fixture(scope="session", autouse=True)
def _namespaces():
    """Where no such machine can be made, the tests skip before they download anything."""
    machine.unshare()
