"""Subspaces learned from training faces. Each lowers its size to what the data supports.

There are far more dimensions than scans, so all of them start from the principal components.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_count
from face3dx.features.base import LinearStep, class_means

ICA_STEPS = 60  # few faces for so many sources rarely converge; every step is a valid rotation
MOST_DISCRIMINANTS = 160  # unless more are asked for


class _Components:
    """The principal components of centred rows, from the smaller of their two Gram matrices."""

    def __init__(self, centred: Array, most: int | None = None) -> None:
        self._rows, self._wide = centred, centred.shape[1] > len(centred)
        gram = centred @ centred.T if self._wide else centred.T @ centred
        energies, vectors = np.linalg.eigh(gram.astype(np.float64))
        real = np.count_nonzero(energies > 10 * np.finfo(centred.dtype).eps * energies[-1])
        size = max(1, min(real, len(centred) - 1, most or real))
        vectors = vectors[:, ::-1][:, :size]
        self._lengths = np.sqrt(energies[::-1][:size]) if real else np.ones(1)
        scores = vectors * self._lengths if self._wide else centred @ vectors
        # An eigenvector's sign is arbitrary; the skew's does not depend on the order of the rows.
        signs = np.where((scores**3).sum(axis=0) < 0, -1, 1)
        self._vectors, self.scores = vectors * signs, scores * signs

    def basis(self, mixing: Array | None = None) -> Array:
        """The matrix that takes rows to their scores, times `mixing`."""
        matrix = self._vectors / self._lengths if self._wide else self._vectors
        matrix = (matrix if mixing is None else matrix @ mixing).astype(self._rows.dtype)
        return self._rows.T @ matrix if self._wide else matrix


class PCA(LinearStep):
    """The leading principal components.

    Parameters
    ----------
    n_components : int
        Lowered to what the training scans support.
    """

    def __init__(self, n_components: int = 80) -> None:
        self.n_components = n_components

    def _learn(self, centred: Array, labels: Array) -> Array:
        return _Components(centred, as_count(self.n_components, "n_components")).basis()


class LDA(LinearStep):
    """Fisher's discriminants, with the scatter within people shrunk towards a sphere.

    With one scan a person there is no such scatter, and it gives the principal components.

    Parameters
    ----------
    n_components : int, optional
        By default 160. It is lowered to what the training scans support.
    shrinkage : float
        From 0 to 1: how far the scatter is shrunk.
    """

    def __init__(self, n_components: int | None = None, shrinkage: float = 0.2) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def _learn(self, centred: Array, labels: Array) -> Array:
        components = _Components(centred)
        means = class_means(components.scores, labels)
        within = components.scores - means[labels]
        energies, axes = np.linalg.eigh(within.T @ within)
        self.repeats_ = int(len(labels) - len(means))
        if energies.sum() > 1e-9 * (components.scores**2).sum():
            sphere = energies.sum() / min(self.repeats_, len(energies))
            shrunk = (1 - self.shrinkage) * energies.clip(0) + max(self.shrinkage, 1e-9) * sphere
            axes = axes / np.sqrt(shrunk / self.repeats_)
        whitened = means @ axes
        size = (
            MOST_DISCRIMINANTS
            if self.n_components is None
            else as_count(self.n_components, "n_components")
        )
        return components.basis(axes @ _Components(whitened - whitened.mean(axis=0), size).basis())


class ICA(LinearStep):
    """Architecture 2 (2008, section V-B): FastICA on the leading principal components.

    Parameters
    ----------
    n_components : int
        Lowered to what the training scans support.
    random_state : int
        Seeds the start.
    """

    def __init__(self, n_components: int = 90, random_state: int = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _learn(self, centred: Array, labels: Array) -> Array:
        components = _Components(centred, as_count(self.n_components, "n_components"))
        deviations = components.scores.std(axis=0)
        if len(deviations) == 1:
            return components.basis()
        # scikit-learn's ends by inverting the rotation with an SVD, which can fail on just that.
        white, size = components.scores / deviations, len(deviations)
        rotation = _orthogonal(np.random.default_rng(self.random_state).normal(size=(size, size)))
        for _ in range(ICA_STEPS):
            squashed = np.tanh(white @ rotation.T)
            slopes = (1 - squashed**2).mean(axis=0)
            rotation = _orthogonal(squashed.T @ white / len(white) - slopes[:, None] * rotation)
        return components.basis((rotation / deviations).T)


def _orthogonal(rows: Array) -> Array:
    """The nearest orthogonal matrix."""
    energies, axes = np.linalg.eigh(rows @ rows.T)
    return (axes / np.sqrt(np.maximum(energies, 1e-16 * energies[-1]))) @ axes.T @ rows


class NMF(PCA):
    """Non-negative factors of the shifted principal components (2008, section V-C).

    Probes get the training shift, are clipped at 0, and are coded against the fixed basis.

    Parameters
    ----------
    n_components : int
        Lowered to what the training scans support.
    iterations : int
        Of the multiplicative updates.
    random_state : int
        Seeds the start.
    """

    def __init__(
        self, n_components: int = 90, iterations: int = 200, random_state: int = 0
    ) -> None:
        self.n_components = n_components
        self.iterations = iterations
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        super().fit(X, y)
        scores = super().transform(X).astype(np.float64)
        self.shift_ = -scores.min()
        size = scores.shape[1]
        # From a random start, the updates would take thousands of steps to tell faces apart.
        start = (
            np.eye(size) + np.random.default_rng(self.random_state).random((size, size)) / size**2
        )
        shifted = scores + self.shift_ + 1e-12
        self.components_ = self._factorize(shifted, W=shifted.copy(), H=start, init="custom")[1]
        return self

    def transform(self, X: ArrayLike) -> Array:
        scores = super().transform(X)
        shifted = np.maximum(scores.astype(np.float64) + self.shift_, 0) + 1e-12
        return self._factorize(shifted, H=self.components_, update_H=False)[0].astype(scores.dtype)

    def _factorize(self, shifted: Array, **start: Any) -> tuple[Array, Array, int]:
        from sklearn.decomposition import non_negative_factorization

        # A fixed number of updates keeps each face's code independent of the others in its batch.
        return non_negative_factorization(
            shifted,
            n_components=shifted.shape[1],
            solver="mu",
            tol=0,
            max_iter=self.iterations,
            **start,
        )
