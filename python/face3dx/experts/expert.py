"""An expert that turns each face into a vector, and compares vectors."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from face3dx.arrays import Array, as_choice, as_length, as_numbers, unit_vectors
from face3dx.errors import InputError
from face3dx.geometry import METRICS, distance_matrix
from face3dx.registration import Face
from face3dx.representations import Representation


@dataclass(frozen=True, eq=False)
class Vectors:
    """One expert's. Faces that it cannot describe, as without colour, have no row."""

    rows: Array
    present: Array  # for each face, whether it has a row

    @classmethod
    def of(cls, descriptions: Iterable[Array | None], expert: str) -> Vectors:
        """Row by row, as they may be read from a file and fill much of the memory."""
        present: list[bool] = []

        def rows() -> Iterator[Array]:
            shapes = set()
            for row in descriptions:
                present.append(row is not None)
                if row is not None:
                    shapes.add(row.shape)
                    if len(shapes) > 1:
                        raise InputError(f"the expert {expert} must give one shape for every face")
                    yield row

        first = next(rest := rows(), None)
        if first is None:
            return cls(np.empty((0, 0), np.float32), np.array(present, bool))
        stacked = np.fromiter(chain([first], rest), np.dtype((first.dtype, first.shape)))
        return cls(stacked, np.array(present, bool))

    def __getitem__(self, faces: Array) -> Vectors:
        present = self.present[faces]
        return Vectors(self.rows[np.cumsum(self.present)[faces[present]] - 1], present)

    def padded(self, shape: tuple[int, ...]) -> Array:
        """A row of this shape for each face, of NaN where there is none."""
        rows = np.full((len(self.present), *shape), np.nan, np.float32)
        rows[self.present] = self.rows.reshape(-1, *shape)
        return rows


@dataclass(eq=False)
class Cohort:
    """The enrolled scans that show what is usual among a gallery's people."""

    scans: Array
    labels: Array  # of all enrolled scans
    computed: dict[Any, Any] = field(default_factory=dict)  # from it, by whoever needs it again


@dataclass(frozen=True, eq=False)
class Expert:
    """One way to measure the distance between two faces.

    Parameters
    ----------
    name : str
        In results and model files. Each expert of a preset needs its own.
    representation : callable
        From a `Face` to an array, or to None to sit that face out.
    features : scikit-learn transformer, optional
        It gets flat rows, unless its tags ask for grids.
    metric : str
        One of `distance_matrix`'s.
    weight : float
        In fusion. With 0, it is reported but not fused.
    """

    name: str
    representation: Representation
    features: Any = None
    metric: str = "l2"
    weight: float = 1.0
    length: ClassVar[int | None] = None  # of its vectors, if that is known without making one

    def __post_init__(self) -> None:
        as_choice(self.metric, "metric", METRICS)
        as_length(self.weight, "weight", allow_zero=True)
        if not (isinstance(self.name, str) and self.name and callable(self.representation)):
            raise InputError("an expert needs a name, and a function of a Face")
        if not all(hasattr(step, "transform") and hasattr(step, "fit") for step in self.steps):
            raise InputError(f"the features of {self.name} must be a scikit-learn transformer")

    @property
    def weights(self) -> dict[str, float]:
        return {self.name: self.weight}

    @property
    def available(self) -> bool:
        """False if it needs a file that is not there. New models and galleries then go without."""
        return True

    @property
    def steps(self) -> list[Any]:
        if self.features is None:  # and scikit-learn, which is slow to import, is not needed
            return []
        from sklearn.pipeline import Pipeline

        named = (
            self.features.steps if isinstance(self.features, Pipeline) else [("", self.features)]
        )
        return [step for _, step in named if step is not None and step != "passthrough"]

    @property
    def fixed_steps(self) -> list[Any]:
        """A first step that learns nothing. It runs scan by scan, so that no grid is kept."""
        return [step for step in self.steps[:1] if getattr(step, "learns_nothing", False)]

    @property
    def learned_steps(self) -> list[Any]:
        return self.steps[len(self.fixed_steps) :]

    @cached_property
    def source(self) -> Hashable:
        """Equal for experts that describe a face alike, so that they share the description."""
        return self.representation, *((type(step), str(vars(step))) for step in self.fixed_steps)

    def describe(self, face: Face) -> Array | None:
        """All that needs no training."""
        description = self.representation(face)
        if description is None:
            return None
        description = as_numbers(description, f"the result of {self.name}", np.float32)
        if not np.isfinite(description).all():
            raise InputError(f"the expert {self.name} gave NaN or infinity")
        for step in self.fixed_steps:
            description = step.transform(description[None])[0]
        return np.atleast_1d(description)

    def fit(self, descriptions: Iterable[Array | None], labels: Array) -> list[Any]:
        """Copies of the learned steps, fitted to the faces that have a description."""
        if not self.learned_steps:
            return []
        from sklearn.base import clone

        fitted = [clone(step) for step in self.learned_steps]
        described = Vectors.of(descriptions, self.name)
        rows = described.rows
        try:
            for step in fitted:
                step.fit(_input_for(step, rows), labels[described.present])
                if step is not fitted[-1]:
                    rows = step.transform(_input_for(step, rows))
        except ValueError as error:
            raise InputError(f"the expert {self.name} cannot be trained: {error}") from error
        return fitted

    def shortfalls(self, fitted: list[Any]) -> list[str]:
        """Where there was too little training data for the features that were asked for."""
        if not fitted:  # and scikit-learn is not needed
            return []
        from face3dx.features.base import LinearStep

        notes = []
        for step in fitted:
            wanted = getattr(step, "n_components", None)
            if isinstance(step, LinearStep) and wanted and step.matrix_.shape[1] < wanted:
                notes.append(f"{self.name} has {step.matrix_.shape[1]} features, not {wanted}")
            if wanted and getattr(step, "repeats_", None) == 0:
                notes.append(f"{self.name} uses PCA, as LDA needs two scans of someone")
        return notes

    def vectors(self, descriptions: Iterable[Array | None], fitted: list[Any]) -> Vectors:
        described = Vectors.of(descriptions, self.name)
        rows = described.rows
        for step in fitted if len(rows) else ():
            rows = np.asarray(step.transform(_input_for(step, rows)), np.float32)
        if self.metric.startswith("sum_") and rows.size and not rows[0].size % 3:
            rows = rows.reshape(len(rows), -1, 3)
        return Vectors(rows, described.present)

    def directions(self, rows: Array) -> Array:
        """Its part of an embedding, as unit rows."""
        return unit_vectors(rows.reshape(len(rows), -1).astype(np.float32))

    def compare(
        self, probes: Vectors, gallery: Vectors, cohort: Cohort, n_jobs: int | None
    ) -> dict[str, Array]:
        """Its distances and any measures of quality, by name."""
        return {self.name: self.distances(probes, gallery, n_jobs)}

    def distances(self, probes: Vectors, gallery: Vectors, n_jobs: int | None = 1) -> Array:
        """(probes, gallery); NaN where either has no vector."""
        distances = np.full((len(probes.present), len(gallery.present)), np.nan, np.float32)
        if len(probes.rows) and len(gallery.rows):
            pairs = np.ix_(probes.present, gallery.present)
            distances[pairs] = distance_matrix(probes.rows, gallery.rows, self.metric, n_jobs)
        return distances


def _input_for(step: Any, rows: Array) -> Array:
    from sklearn.utils import get_tags

    takes_grids = hasattr(step, "__sklearn_tags__") and get_tags(step).input_tags.three_d_array
    return rows if takes_grids else rows.reshape(len(rows), -1)
