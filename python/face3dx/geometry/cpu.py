"""The instruction set that the kernels use: the CPU's best, unless FACE3DX_ISA names another."""

import os

from face3dx import _core
from face3dx.arrays import as_choice


def instruction_sets() -> list[str]:
    """Those that this CPU can run, slowest first."""
    return _core.instruction_sets()


def instruction_set() -> str:
    return _core.instruction_set()


def use_instruction_set(name: str) -> None:
    _core.use_instruction_set(as_choice(name, "the instruction set", instruction_sets()))


if forced := os.environ.get("FACE3DX_ISA"):
    use_instruction_set(forced)
