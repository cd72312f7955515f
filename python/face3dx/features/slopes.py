"""LDA on the slopes of the relief, which also learns from one scan a person."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array, as_numbers, lengths_of
from face3dx.errors import InputError
from face3dx.features.subspaces import LDA
from face3dx.representations.unrolled import CHART
from face3dx.representations.variations import variations

GENTLE = 0.15  # a slope beyond this, as at a hand or an open mouth, counts little more
COPIES_PER_REPEAT = 4  # what a real second scan of someone is worth


class SlopeLDA(LDA):
    """Takes `relief` images, and looks at an ellipse of them: `radii` about `height`, in mm.

    Unless enough people have several scans, it adds copies with simulated variations.
    """

    def __init__(
        self,
        n_components: int | None = None,
        shrinkage: float = 0.5,
        radii: tuple[float, float] = (105, 78),
        height: float = -3,
    ) -> None:
        super().__init__(n_components, shrinkage)
        self.radii = radii
        self.height = height

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        reliefs = _as_reliefs(X)
        labels = np.arange(len(reliefs)) if y is None else np.unique(y, return_inverse=True)[1]
        repeats = len(labels) - labels.max() - 1
        changes = variations()[COPIES_PER_REPEAT * repeats :]
        # In an order that depends on the faces alone.
        originals = np.resize(np.argsort(reliefs.sum(axis=(1, 2))), len(changes))
        copies = reliefs[originals] + (changes + changes[..., ::-1]) / np.float32(np.sqrt(2))
        slopes = np.concatenate([self._slopes(reliefs), self._slopes(copies)])
        super().fit(slopes, np.r_[labels, labels[originals]])
        # Half way to an even say: a few broad discriminants cannot tell thousands of people apart.
        spreads = super().transform(slopes).std(axis=0)
        self.matrix_ = self.matrix_ / np.sqrt(np.where(spreads > 0, spreads, 1))
        return self

    def transform(self, X: ArrayLike) -> Array:
        return super().transform(self._slopes(_as_reliefs(X)))

    def _slopes(self, reliefs: Array) -> Array:
        """Of every second cell, on one side of the symmetric face."""
        places = CHART.places[::2, ::2]
        inside = (lengths_of((places - (0, self.height)) / self.radii) < 1) & (places[..., 0] >= 0)
        down, across = (
            slope[:, ::2, ::2][:, inside]
            for slope in np.gradient(CHART.blur(reliefs, 2.0), CHART.step, axis=(1, 2))
        )
        return np.hstack(
            [slope / np.sqrt(down**2 + across**2 + GENTLE**2) for slope in (down, across)]
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


def _as_reliefs(images: ArrayLike) -> Array:
    reliefs = as_numbers(images, "X", np.float32)
    if reliefs.shape[1:] != (CHART.rows, CHART.columns):
        raise InputError(f"X must hold relief images, not the shape {reliefs.shape}")
    return reliefs
