"""A preset: registration settings, experts, and how they are fused."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from face3dx.arrays import as_choice, as_count
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.fusion import NORMALIZERS, Fusion
from face3dx.registration import Registration


@dataclass(frozen=True)
class Preset:
    """Pairwise experts see only the `shortlist` subjects that the others rank first, or all."""

    name: str
    experts: Sequence[Expert | PairwiseExpert]
    registration: Registration = field(default_factory=Registration)
    fusion: Fusion = field(default_factory=Fusion)
    normalizer: str = "z"
    shortlist: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "experts", tuple(self.experts))
        as_choice(self.normalizer, "normalizer", NORMALIZERS)
        if self.shortlist is not None:
            as_count(self.shortlist, "shortlist")
        if not all(isinstance(expert, Expert | PairwiseExpert) for expert in self.experts):
            raise InputError("a preset's experts must be Expert objects")
        if len(self.weights) < len(self.first_stage) + sum(len(e.weights) for e in self.pairwise):
            raise InputError("each expert of a preset needs a name of its own")
        if not any(self.weights.values()):
            raise InputError("a preset needs an expert with a weight above 0")

    @property
    def first_stage(self) -> list[Expert]:
        return [expert for expert in self.experts if isinstance(expert, Expert)]

    @property
    def pairwise(self) -> list[PairwiseExpert]:
        return [expert for expert in self.experts if isinstance(expert, PairwiseExpert)]

    @property
    def weights(self) -> dict[str, float]:
        """The say of each named distance."""
        weights = {expert.name: expert.weight for expert in self.first_stage}
        for expert in self.pairwise:
            weights.update(expert.weights)
        return weights

    def with_experts(self, *experts: Expert | PairwiseExpert) -> "Preset":
        """A copy with these experts added."""
        return replace(self, experts=(*self.experts, *experts))
