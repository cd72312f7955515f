"""A scan as a gallery keeps it: the face as it was measured, and its template."""

import json
from collections.abc import Callable, Container, Mapping
from dataclasses import asdict
from functools import cache, lru_cache

import numpy as np

from face3dx.arrays import Array
from face3dx.matching import Matcher, Template
from face3dx.matching.template import FINEST_SENSOR, Lazy
from face3dx.registration import Quality, Region
from face3dx.registration.photo import Photo
from face3dx.storage.store import Row, Store

LANDMARK, EXPERT = "landmark ", "expert "


def packed(arrays: Mapping[str, Array]) -> bytes:
    index = json.dumps([(name, a.dtype.str, a.shape) for name, a in arrays.items()]).encode()
    return b"".join([len(index).to_bytes(4), index, *(a.tobytes() for a in arrays.values())])


def unpacked(data: bytes | memoryview) -> dict[str, Array]:
    place, arrays = 4 + int.from_bytes(data[:4]), {}
    for name, dtype, shape in _parsed(bytes(data[4:place])):
        arrays[name] = np.ndarray(shape, dtype, data, place)
        place += arrays[name].nbytes
    return arrays


_parsed = lru_cache(json.loads)  # most scans have the same index


def _arrays(store: Store, scan: int, kind: str) -> dict[str, Array]:
    return {name: array.copy() for name, array in unpacked(store.get(scan, kind)).items()}


def put_region(store: Store, scan: int, region: Region) -> None:
    arrays = {"points": region.points, "region_from_scan": region.region_from_scan}
    arrays |= {LANDMARK + name: place for name, place in region.landmarks.items()}
    if region.colors is not None:
        arrays["colors"] = region.colors
    if region.photo:
        arrays |= {"photo": region.photo.image, "projection": region.photo.projection}
    store.put(scan, "region", packed(arrays | {"covered": np.array(region.covered)}))


def stored_region(store: Store, row: Row) -> Region:
    arrays, name = _arrays(store, row.id, "region"), f"{store.path}, scan {row.id}"
    landmarks = {
        key.removeprefix(LANDMARK): a for key, a in arrays.items() if key.startswith(LANDMARK)
    }
    return Region(
        arrays["points"],
        arrays.get("colors"),
        arrays["region_from_scan"],
        landmarks,
        name,
        row.digest,
        covered=float(arrays.get("covered", 0)),
        photo=Photo(arrays["photo"], arrays["projection"]) if "photo" in arrays else None,
    )


def put_quality(store: Store, scan: int, quality: Quality, template: Template) -> None:
    store.set_quality(scan, asdict(quality), [*template.sensor, quality.coverage])


def put_template(store: Store, scan: int, template: Template, matcher: Matcher) -> None:
    for name, description in template.descriptions.items():
        store.put(scan, EXPERT + name, packed({name: description}))
    put_vectors(store, scan, template, matcher)


def put_vectors(store: Store, scan: int, template: Template, matcher: Matcher) -> None:
    vectors = matcher.vectors([template]) | matcher.sketches([template])
    store.set_code(scan, packed({name: v.rows[0] for name, v in vectors.items() if v.present[0]}))


def stored_template(store: Callable[[], Store], row: Row, kept: Container[str]) -> Template:
    """It may outlive a transaction, so it asks for the current one. What is `kept` is read once."""
    kinds = store().kinds(row.id)
    names = [kind.removeprefix(EXPERT) for kind in kinds if kind.startswith(EXPERT)]

    def read(name: str) -> Array:
        return _arrays(store(), row.id, EXPERT + name)[name]

    once = cache(read)
    descriptions = Lazy(names, lambda name: (once if name in kept else read)(name))
    return Template(descriptions, row.digest, sensors_of([row])[0])


def sensors_of(rows: list[Row]) -> Array:
    return np.maximum(
        np.reshape([(row.noise, row.spacing) for row in rows], (-1, 2)), FINEST_SENSOR
    )
