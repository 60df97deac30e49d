"""The adapter for Numbast's parser, `ast_canopy`."""

from __future__ import annotations

from types import ModuleType

from .._core.host import Host
from .._runtime.session import Session
from . import numbast_parser as clang_headers


def attach(session: Session, host: Host, module: ModuleType, late: bool) -> None:
    """Mend the parser once its module has executed."""
    session.after(module.__name__, lambda api: clang_headers.apply(session, host, api))
