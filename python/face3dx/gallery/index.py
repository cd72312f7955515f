"""The first stage of a search: a byte for each number of each scan's small templates."""

from collections.abc import Mapping, Sequence

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion import evidence
from face3dx.geometry import byte_products
from face3dx.recognition.samples import Sample

MOST_SAMPLED = 4096  # scans, from which the spread of a probe's similarities is taken


class Index:
    """`sizes` and `weights` are by template; a code is their bytes in a row.

    Those that have a weight are searched, by cosine. Any other must be bytes, and is only kept.
    """

    def __init__(self, sizes: Mapping[str, int], weights: Mapping[str, float]) -> None:
        self.sizes, self._weights, self._count = sizes, weights, 0
        self._codes = {name: np.empty((0, size), np.int8) for name, size in sizes.items()}
        self._scales = {name: np.empty(0, np.float32) for name in sizes}

    def __len__(self) -> int:
        return self._count

    def code_of(self, sample: Sample) -> bytes:
        """A template that is absent is all zeros."""
        return b"".join(
            _as_bytes(sample.get(name, np.zeros(size))).tobytes()
            for name, size in self.sizes.items()
        )

    def extend(self, codes: Sequence[bytes]) -> None:
        table = np.frombuffer(b"".join(codes), np.int8).reshape(
            len(codes), sum(self.sizes.values())
        )
        added, first = slice(self._count, self._count + len(codes)), 0
        for name, size in self.sizes.items():
            if added.stop > len(self._scales[name]):  # with room, so that one more costs little
                room = added.stop + added.stop // 8
                self._codes[name] = np.resize(self._codes[name], (room, size))
                self._scales[name] = np.resize(self._scales[name], room)
            rows = self._codes[name][added] = table[:, first : first + size]
            lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.int32))
            self._scales[name][added] = (lengths > 0) / np.maximum(lengths, 1)
            first += size
        self._count = added.stop

    def codes(self, name: str, places: Array) -> Array:
        return self._codes[name][places]

    def nearest(self, frames: Sequence[Sample], count: int) -> Array:
        """The places of the most promising scans, the best first; all, if nothing can tell."""
        fused = None
        for name in self.sizes if count < len(self) else ():
            codes = [_as_bytes(frame[name]) for frame in frames if name in frame]
            if codes and name in self._weights:
                query = _as_bytes(np.mean(codes, axis=0))
                z = byte_products(self._codes[name][: len(self)], query)
                z *= self._scales[name][: len(self)]
                sample = z[:: len(z) // MOST_SAMPLED + 1]
                z -= sample.mean()
                z *= -1 / max(sample.std(), np.float32(1e-6))
                opinion = np.float32(self._weights[name]) * evidence(z)
                fused = opinion if fused is None else fused + opinion
        if fused is None:
            return np.arange(len(self))
        best = np.argpartition(fused, count)[:count]
        return best[np.argsort(fused[best])]


def _as_bytes(template: Array) -> Array:
    if template.dtype == np.int8:
        return template
    largest = np.abs(template).max()
    return np.rint(template.ravel() * (127 / largest if largest else 0)).astype(np.int8)
