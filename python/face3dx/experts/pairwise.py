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
    def weights(self) -> Mapping[str, float]: ...

    @abstractmethod
    def describe(self, face: Face) -> Array | None:
        """All that is kept of a face, as one array of any length; or None to sit it out."""

    @abstractmethod
    def prepare(self, description: Array) -> Any:
        """What is built once for a face, however many it is compared with."""

    @abstractmethod
    def compare(self, probe: Any, enrolled: Sequence[Any], learned: Learned) -> Array:
        """(enrolled, distances and then qualities); NaN where the pair gives no evidence."""

    def fit(self, read: Callable[[int], Array | None], labels: Array) -> Learned:
        """What `compare` should know, from the description `read(i)` of each labelled scan."""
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
