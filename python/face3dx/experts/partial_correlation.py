"""An expert that discounts whatever two faces share with the other people in the gallery."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from face3dx.arrays import Array, unit_vectors
from face3dx.experts.expert import Cohort, Expert, Vectors
from face3dx.geometry import byte_products
from face3dx.registration import Face

CHUNK = 2048  # rows that are widened to floats at a time


@dataclass(frozen=True, eq=False)
class PartialCorrelation(Expert):
    """One less the cosine of two vectors, once ridge regression on the cohort is taken off both.

    The light, the sensor and the looks of a population cancel, with nothing to train. The
    candidate's own scans are left out of the cohort, and the face `prior` is always in it.
    The quality "NAME novelty" is the log of the share that the cohort leaves unexplained.
    """

    metric: str = "cosine"
    ridge: float = 0.3  # in squared lengths of a vector
    prior: Callable[[], Face] = field(kw_only=True)

    def describe(self, face: Face) -> Array | None:
        vector = super().describe(face)
        return None if vector is None or not vector.any() else _as_bytes(vector.ravel())[0]

    @cached_property
    def prior_row(self) -> Array:
        return np.asarray(self.describe(self.prior()), np.float32)

    def directions(self, rows: Array) -> Array:
        """Their cosines are the partial correlations with no cohort but the prior."""
        rows, prior = super().directions(rows), unit_vectors(self.prior_row)
        share = 1 - (self.ridge / (1 + self.ridge)) ** 0.5
        return unit_vectors(rows - share * np.outer(rows @ prior, prior))

    def compare(
        self, probes: Vectors, gallery: Vectors, cohort: Cohort, n_jobs: int | None
    ) -> dict[str, Array]:
        found = np.full((2, len(probes.present), len(gallery.present)), np.nan, np.float32)
        if len(probes.rows) and len(gallery.rows):
            if self not in cohort.computed:
                cohort.computed[self] = _Residuals(self, gallery, cohort)
            pairs = np.ix_(np.arange(2), probes.present, gallery.present)
            found[pairs] = cohort.computed[self].compare(probes, gallery, cohort.labels)
        return {self.name: found[0], f"{self.name} novelty": found[1]}


class _Residuals:
    """With A = (CCᵀ + ridge)⁻¹ and α = ACa, the residuals of a and b have the product a·b − α·Cb.

    Leaving a subject's rows s out of the cohort C adds αₛᵀ Aₛₛ⁻¹ βₛ, where β = ACb.
    """

    def __init__(self, expert: PartialCorrelation, gallery: Vectors, cohort: Cohort) -> None:
        scans = cohort.scans[gallery.present[cohort.scans]]
        rows = np.vstack([expert.prior_row, gallery[scans].rows], dtype=np.float32)
        self.cohort = unit_vectors(rows)
        self.labels = np.append(-1, cohort.labels[scans])
        gram = self.cohort @ self.cohort.T + expert.ridge * np.eye(len(self.labels))
        self.inverse = np.linalg.inv(gram)
        self.blocks, order = np.zeros_like(gram), np.argsort(self.labels, kind="stable")
        sizes = np.bincount(self.labels + 1)[self.labels[order] + 1]
        for size in set(sizes.tolist()):  # the subjects with so many rows, all at once
            members = order[sizes == size].reshape(-1, size)
            block = members[:, :, None], members[:, None]
            self.blocks[block] = np.linalg.inv(self.inverse[block])
        # For each of the gallery's rows so far; and for those whose subject is in the cohort.
        self.scales, self.energies = np.empty((2, 0), np.float32)
        self.inside, self.own = np.empty(0, int), np.empty((0, len(self.labels)), bool)
        self.returns = np.empty((0, len(self.labels)))

    def compare(self, probes: Vectors, gallery: Vectors, labels: Array) -> Array:
        while (first := len(self.scales)) < len(gallery.rows):
            self._add(gallery.rows[first : first + CHUNK], labels[gallery.present][first:][:CHUNK])
        vectors = unit_vectors(probes.rows.astype(np.float32))
        shared = vectors @ self.cohort.T
        alpha = shared @ self.inverse
        residuals = map(_as_bytes, vectors - alpha.astype(np.float32) @ self.cohort)
        products = np.array([byte_products(gallery.rows, row) * step for row, step in residuals])
        products *= self.scales
        products[:, self.inside] += alpha @ self.returns.T
        energies = np.repeat(1 - np.vecdot(alpha, shared)[:, None], len(gallery.rows), axis=1)
        energies[:, self.inside] += (alpha @ self.blocks * alpha) @ self.own.T
        lengths = np.sqrt(energies * self.energies)
        return np.array([np.maximum(1 - products / lengths, 0), np.log(lengths)])

    def _add(self, rows: Array, labels: Array) -> None:
        rows = rows.astype(np.float32)
        scales = 1 / np.sqrt(np.vecdot(rows, rows))
        shared = rows @ self.cohort.T * scales[:, None]
        beta = shared @ self.inverse
        inside = np.flatnonzero(np.isin(labels, self.labels))
        own = labels[inside, None] == self.labels
        returns = (beta[inside] * own) @ self.blocks
        energies = 1 - np.vecdot(beta, shared)
        energies[inside] += np.vecdot(returns, beta[inside])
        self.inside = np.append(self.inside, len(self.scales) + inside)
        self.own, self.returns = np.vstack([self.own, own]), np.vstack([self.returns, returns])
        self.scales, self.energies = (
            np.append(self.scales, scales),
            np.append(self.energies, energies),
        )


def _as_bytes(vector: Array) -> tuple[Array, float]:
    """And the size of their step."""
    step = float(np.abs(vector).max()) / 127
    return np.rint(vector / step).astype(np.int8), step
