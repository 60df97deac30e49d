"""The state of each repair in this process, with its reason."""

from __future__ import annotations

from .. import _backends
from .._core.host import Host
from .._report import RepairState, State
from .._runtime.repair import Repair
from .._runtime.session import DISABLE, Session
from .._runtime.watchlist import target_modules


def states(session: Session | None, host: Host) -> dict[str, RepairState]:
    """The state of each repair of this machine's backend, and of any other that has acted."""
    backend = _backends.chosen(host)
    repairs = _backends.repairs(backend)
    codes = [repair.code for repair in repairs]
    codes += [*session.repairs, *session.incompatible] if session else []
    spared = _spared(session, backend, repairs) if session else {}
    return {code: _state(session, code, spared) for code in codes}


def _spared(session: Session, backend: str, repairs: list[Repair]) -> dict[str, str]:
    """The repairs that do not concern a target that has loaded, each with that reason."""
    attached = [to for name, to in session.attached.items() if name in target_modules(backend)]
    return {
        repair.code: f"{to.label} does not have this fault"
        for to in reversed(attached)
        for repair in repairs
        if to.is_spared(repair)
    }


def _state(session: Session | None, code: str, spared: dict[str, str]) -> RepairState:
    if session is None:
        return RepairState(State.DISABLED, "numba_bootstrap is off")
    if code in session.disabled:
        return RepairState(State.DISABLED, f"{DISABLE} names it")
    if code in session.incompatible:
        return RepairState(State.INCOMPATIBLE, session.incompatible[code])
    if code in session.repairs:
        return RepairState(State.APPLIED, session.repairs[code])
    if code in session.ready:
        return RepairState(State.NOT_NEEDED, "it is ready, and nothing has called for it")
    return RepairState(State.NOT_NEEDED, spared.get(code, State.NOT_LOADED))


def _needed(session: Session, repair: Repair) -> bool:
    return any(to.needs(repair) for to in session.attached.values())


def effective_repairs(session: Session, host: Host) -> list[str]:
    """The codes of the repairs in force, less those that change nothing on this machine."""
    repairs = _backends.repairs(_backends.chosen(host))
    routine = [r for r in repairs if r.is_routine and r.code in session.repairs]
    idle = {repair.code for repair in routine if not _needed(session, repair)}
    return [code for code in session.repairs if code not in idle]


def risk(session: Session, host: Host) -> str:
    """The effect of a fault that stock Numba has here, and that strikes only at random."""
    random = (repair for repair in _backends.repairs(_backends.chosen(host)) if repair.is_random)
    return next((r.fault.effect for r in random if r.fault and _needed(session, r)), "")


def joined(*processes: dict[str, RepairState]) -> dict[str, RepairState]:
    """Merge several processes' states, keeping for each repair the one that tells the most."""
    order = (State.DISABLED, State.INCOMPATIBLE, State.APPLIED, State.NOT_NEEDED)
    codes = dict.fromkeys(code for each in processes for code in each)
    return {
        code: min(
            (each[code] for each in processes if code in each),
            key=lambda said: (order.index(said.state), said.reason == State.NOT_LOADED),
        )
        for code in codes
    }
