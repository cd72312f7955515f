"""What an evaluation found."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class ProbeResult:
    path: str
    subject: str
    predicted: str | None  # None for a failed probe or a tie
    error: str | None


@dataclass(frozen=True)
class Evaluation:
    rank1: float  # 0 to 1; a failed probe and a tie count as wrong
    experts: dict[str, float]  # the rank-1 of each expert alone
    preset: str
    subjects: int  # enrolled
    warnings: list[str]  # reasons to distrust the figures
    notes: list[str]
    probes: list[ProbeResult]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
