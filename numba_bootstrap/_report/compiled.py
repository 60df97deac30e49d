"""What `compile_for` gives."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Compiled:
    """A kernel for one GPU. Without an assembler it has only PTX, and for AMD it has none."""

    architecture: str
    ptx: str = field(repr=False)
    registers: int | None = None
    shared_bytes: int | None = None
    local_bytes: int | None = None
    code: bytes | None = field(default=None, repr=False)

    @property
    def assembled(self) -> bool:
        """Whether it has gone on to machine code."""
        return self.code is not None

    def __str__(self) -> str:
        if not self.assembled:
            return f"{self.architecture}: stopped at PTX, since no installed assembler serves it"
        memory = f"{self.shared_bytes} bytes of shared and {self.local_bytes} of local memory"
        return f"{self.architecture}: {self.registers} registers, {memory}"
