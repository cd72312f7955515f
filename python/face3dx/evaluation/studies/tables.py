"""A study's results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.evaluation.statistics import deviation


@dataclass(frozen=True)
class Cell:
    """Our figure beside the paper's, which is from another database."""

    value: float | str | None  # None where it could not be measured
    published: float | str | None = None
    deviation: float | None = None  # over folds
    is_rate: bool = False  # from 0 to 1, and shown in per cent

    @classmethod
    def rank1(cls, hits: Sequence[Array], published_per_cent: float | None = None) -> "Cell":
        """The mean over the folds."""
        rates = [float(fold.mean()) for fold in hits]
        published = None if published_per_cent is None else round(published_per_cent / 100, 4)
        return cls(float(np.mean(rates)) if rates else None, published, deviation(rates), True)


@dataclass(frozen=True)
class Table:
    name: str  # as the paper numbers it
    title: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    note: str = ""


@dataclass(frozen=True)
class Study:
    paper: str
    published_on: str  # the database of the published figures
    tables: list[Table] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # each with its reason
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # scans that could not be used
    # By protocol: error correlations, the diversity map, its clusters and the best-N curve.
    selection: dict[str, dict[str, Any]] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
