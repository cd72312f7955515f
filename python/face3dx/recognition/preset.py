"""A preset: registration settings, experts, and how they are fused."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from face3dx.arrays import Array, as_choice
from face3dx.errors import InputError
from face3dx.experts import Expert
from face3dx.fusion import NORMALIZERS
from face3dx.registration import Face, Registration

Description = dict[str, Array | None]  # of one face, by each expert


@dataclass(frozen=True)
class Preset:
    name: str
    experts: Sequence[Expert]
    registration: Registration = field(default_factory=Registration)
    normalizer: str = "z"

    def __post_init__(self) -> None:
        object.__setattr__(self, "experts", tuple(self.experts))
        as_choice(self.normalizer, "normalizer", NORMALIZERS)
        names = [expert.name for expert in self.experts]
        if not names or len(set(names)) < len(names):
            raise InputError("a preset needs at least one expert, and each needs its own name")

    def with_experts(self, *experts: Expert) -> "Preset":
        """A copy with these experts added."""
        return replace(self, experts=(*self.experts, *experts))

    def describe(self, face: Face) -> Description:
        return {expert.name: expert.describe(face) for expert in self.experts}
