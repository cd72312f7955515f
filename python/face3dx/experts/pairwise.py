"""Experts that align two faces to each other, which is too slow for a whole large gallery."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar

from face3dx.arrays import Array
from face3dx.registration import Face

Learned = Mapping[str, Array]


class PairwiseExpert(ABC):
    """One alignment can give several distances; `weights` names them, with their weights.

    It can also measure the pair's quality for a calibration, in columns that `qualities` names.
    """

    qualities: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def weights(self) -> Mapping[str, float]:
        """The name of each distance that it gives, with its weight in the fusion."""

    @abstractmethod
    def describe(self, face: Face) -> Array | None:
        """Make all that is kept of a face.

        Parameters
        ----------
        face : Face
            From `register`.

        Returns
        -------
        array or None
            Of any length. None sits the face out.
        """

    @abstractmethod
    def prepare(self, description: Array) -> Any:
        """Build what a face needs once, however many it is compared with.

        Parameters
        ----------
        description : array
            From `describe`.

        Returns
        -------
        object
            Whatever `compare` takes.
        """

    @abstractmethod
    def compare(self, probe: Any, enrolled: Sequence[Any], learned: Learned) -> Array:
        """Compare one face with several.

        Parameters
        ----------
        probe : object
            From `prepare`.
        enrolled : list
            Likewise.
        learned : dict of arrays
            From `fit`.

        Returns
        -------
        (enrolled, columns) array
            The distances and then the qualities; NaN where the pair gives no evidence.
        """

    def fit(self, read: Callable[[int], Array | None], labels: Array) -> Learned:
        """Learn what `compare` should know. By default, nothing.

        Parameters
        ----------
        read : callable
            From a training scan's number to its description.
        labels : int array
            Whose each scan is.

        Returns
        -------
        dict of arrays
        """
        return {}

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def source(self) -> Hashable:
        return self

    def sketch(self, description: Array) -> Array | None:
        """A few bytes from which `compare_sketches` guesses the distance, to mend a shortlist."""
        return None

    def compare_sketches(self, probe: Array, enrolled: Array, learned: Learned) -> Array:
        raise NotImplementedError
