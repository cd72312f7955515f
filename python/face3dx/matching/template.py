"""All that is kept of a face for comparing it. Nothing in it is learned."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from face3dx.arrays import Array
from face3dx.batches import Failure, each_scan
from face3dx.errors import InputError, RefusedError
from face3dx.experts import AnyExpert, PairwiseExpert
from face3dx.presets import Preset
from face3dx.registration import (
    AverageFace,
    Crop,
    Face,
    align,
    crop_of,
    learn_average_face,
    locate,
    starting_face,
)
from face3dx.registration.detection import scale_of
from face3dx.scans import ScanLike, as_scan
from face3dx.spool import Spool

FaceLike = ScanLike | Crop | Face
FINEST_SENSOR = np.array([0.4, 1.5])  # mm; below these, scans differ by what the face did


@dataclass(frozen=True, eq=False)
class Template:
    """A scan that failed has no descriptions."""

    descriptions: Mapping[str, Array] = field(default_factory=dict)  # by expert, unless it sat out
    digest: bytes = bytes(16)  # of the scan; it orders scans whatever their names and places
    sensor: Array = field(default_factory=FINEST_SENSOR.copy)  # the scan's noise and spacing
    faces: int = field(default=1, kw_only=True)  # in view in the scan
    position: list[float] | None = field(default=None, kw_only=True)  # of this one there
    _prepared: dict[str, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, source: FaceLike, experts: Sequence[AnyExpert], average: AverageFace) -> Template:
        face = face_in(source, average)
        if face.size != 1 and not average.settings.rescale:
            unit = scale_of(face.face_from_scan)
            raise RefusedError(
                f"the head is {face.size:.2f} times life size, so its lengths cannot be compared."
                " Give the scan's true unit, or its camera's intrinsics and depth scale."
                f" The unit is roughly {unit:.2g} mm, but a match needs it measured."
            ).about(face.name)
        made = {source: e.describe(face) for source, e in {e.source: e for e in experts}.items()}
        descriptions = {e.name: rows for e in experts if (rows := made[e.source]) is not None}
        sensor, position = np.maximum((face.noise, face.spacing), FINEST_SENSOR), face.position
        return cls(descriptions, face.digest, sensor, faces=face.faces, position=position.tolist())

    def prepared(self, expert: PairwiseExpert) -> Any:
        if expert.name not in self._prepared:
            description = self.descriptions.get(expert.name)
            self._prepared[expert.name] = (
                None if description is None else expert.prepare(description)
            )
        return self._prepared[expert.name]

    def sketch(self, expert: PairwiseExpert) -> Array | None:
        description = self.descriptions.get(expert.name)
        return None if description is None else expert.sketch(description)


def precision(sensors: ArrayLike) -> Array:
    """Of a scan's surface: one over the deviation that is left after averaging over an area."""
    return 1 / np.asarray(sensors).prod(axis=-1)


class Lazy(Mapping[str, Array]):
    """Descriptions that stay in a file until they are used."""

    def __init__(self, names: Collection[str], read: Callable[[str], Array]) -> None:
        self._names, self._read = names, read

    def __getitem__(self, name: str) -> Array:
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def spooled(template: Template, spool: Spool) -> Template:
    tickets = spool.put(template.descriptions)
    return replace(template, descriptions=Lazy(tickets, lambda name: spool.get(tickets[name])))


def crop_in(source: FaceLike) -> Crop:
    if isinstance(source, Face):
        return crop_of(source)
    return source if isinstance(source, Crop) else locate(as_scan(source))


def face_in(source: FaceLike, average: AverageFace) -> Face:
    if isinstance(source, Face) and np.array_equal(source.average.points, average.points):
        return source
    return align(crop_in(source), average)


def extract_each(
    sources: Sequence[FaceLike | Failure],
    experts: Sequence[AnyExpert],
    average: AverageFace,
    title: str,
    n_jobs: int | None,
) -> Iterator[Template | Failure]:
    return each_scan(partial(Template.of, experts=experts, average=average), sources, title, n_jobs)


class Templates:
    """Of many scans, which may not fit in memory."""

    def __init__(self, average: AverageFace, results: Iterable[Template | Failure]) -> None:
        self.average, spool = average, Spool()
        self._results = [r if isinstance(r, Failure) else spooled(r, spool) for r in results]
        self.failures = [result.message for result in self._results if isinstance(result, Failure)]
        self.usable: Array = np.array([bool(result) for result in self._results], bool)

    @classmethod
    def of(
        cls,
        sources: Sequence[FaceLike],
        preset: Preset,
        average: AverageFace | None,
        n_jobs: int | None,
        average_from: Iterable[int] | None = None,
    ) -> Templates:
        """With no `average`, a preset that learns one does so from `average_from`, or all scans."""
        items: list[FaceLike | Failure] = list(sources)
        if average is None and preset.learns_average:
            first = list(range(len(sources)) if average_from is None else average_from)
            average, crops = average_of([sources[i] for i in first], preset, n_jobs)
            for i, crop in zip(first, crops, strict=True):  # so that none is searched for again
                items[i] = crop
        average = average or starting_face(preset.registration)
        made = cls(average, extract_each(items, preset.experts, average, "Registering", n_jobs))
        if not made.usable.any():
            raise InputError(f"none of the scans can be used. The first: {made.failures[0]}")
        return made

    def experts(self, preset: Preset) -> list[str]:
        """The names of the distances that any of the scans has a description for."""
        held = {name for r in self._results if isinstance(r, Template) for name in r.descriptions}
        return [name for expert in preset.experts if expert.name in held for name in expert.weights]

    def of_experts(self, prefix: str) -> Templates:
        """Of the experts whose names start so, without that start."""

        def renamed(template: Template) -> Template:
            held = template.descriptions
            names = [name.removeprefix(prefix) for name in held if name.startswith(prefix)]
            return replace(template, descriptions=Lazy(names, lambda name: held[prefix + name]))

        part = copy(self)
        part._results = [renamed(r) if isinstance(r, Template) else r for r in self._results]
        return part

    def results(self, scans: Iterable[int]) -> list[Template | Failure]:
        """Copies, so that what is prepared for them does not pile up."""
        return [r and replace(r) for r in map(self._results.__getitem__, scans)]

    def __getitem__(self, scans: Iterable[int]) -> list[Template]:
        return [result or Template() for result in self.results(scans)]


def average_of(
    sources: Sequence[FaceLike], preset: Preset, n_jobs: int | None
) -> tuple[AverageFace, list[Crop | Failure]]:
    crops = list(each_scan(crop_in, sources, "Finding faces", n_jobs))
    found = [crop for crop in crops if isinstance(crop, Crop)]
    return learn_average_face(found, preset.registration, n_jobs), crops
