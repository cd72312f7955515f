"""A preset: registration settings, experts, and how they are fused."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from face3dx.arrays import as_choice, as_count
from face3dx.errors import InputError
from face3dx.experts import Expert, PairwiseExpert
from face3dx.fusion import NORMALIZERS, Calibration, Fusion
from face3dx.registration import Registration


@dataclass(frozen=True)
class Preset:
    """Registration settings, experts, and how they are fused.

    Parameters
    ----------
    name : str
        In results and model files.
    experts : list of Expert or PairwiseExpert
        At least one has a weight above 0.
    registration : Registration
        The grid that faces are aligned to.
    fusion : Fusion or Calibration
        People are ranked by this rule or, if it is a `Calibration`, by their scores.
    normalizer : "z" or "min-max"
        Of each expert's distances, before the rule.
    shortlist : int, optional
        Pairwise experts see only so many subjects, whom the others rank first.
    learns_average : bool
        Without it, faces are aligned to the generated one.
    """

    name: str
    experts: Sequence[Expert | PairwiseExpert]
    registration: Registration = field(default_factory=Registration)
    fusion: Fusion | Calibration = field(default_factory=Fusion)
    normalizer: str = "z"
    shortlist: int | None = None
    learns_average: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "experts", tuple(self.experts))
        as_choice(self.normalizer, "normalizer", NORMALIZERS)
        if self.shortlist is not None:
            as_count(self.shortlist, "shortlist")
        if not all(isinstance(expert, Expert | PairwiseExpert) for expert in self.experts):
            raise InputError("a preset's experts must be Expert objects")
        if len(self.weights) < sum(len(expert.weights) for expert in self.experts):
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
        """Of each named distance."""
        experts: list[Expert | PairwiseExpert] = [*self.first_stage, *self.pairwise]
        return {name: weight for expert in experts for name, weight in expert.weights.items()}

    @property
    def rule(self) -> Fusion:
        """Under a calibration, it only draws up the shortlist."""
        return self.fusion if isinstance(self.fusion, Fusion) else Fusion("EVIDENCE")

    @property
    def calibration(self) -> Calibration:
        return self.fusion if isinstance(self.fusion, Calibration) else Calibration()

    def with_experts(self, *experts: Expert | PairwiseExpert) -> Preset:
        """Make a copy with more experts.

        Parameters
        ----------
        *experts : Expert or PairwiseExpert
            Each with a name that the preset does not have yet.

        Returns
        -------
        Preset
        """
        return replace(self, experts=(*self.experts, *experts))

    def without(self, *names: str) -> Preset:
        """Make a copy with fewer experts.

        Parameters
        ----------
        *names : str
            Of those to leave out.

        Returns
        -------
        Preset
        """
        return replace(self, experts=[e for e in self.experts if e.name not in names])
