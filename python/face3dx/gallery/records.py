"""A scan as a gallery keeps it: the face as it was measured, and what the experts made of it."""

import hashlib
from dataclasses import dataclass

import numpy as np

from face3dx.arrays import Array
from face3dx.recognition import Model, Preset
from face3dx.recognition.descriptions import describe_face
from face3dx.recognition.samples import by_name
from face3dx.recognition.strangers import sensor_of
from face3dx.registration import AverageFace, Face, Region, align, cleaned
from face3dx.scans import Scan

# Raise it when any expert describes a face differently: older galleries then rebuild themselves.
DESCRIPTIONS_VERSION = 1
LANDMARK = "landmark "


@dataclass(frozen=True, eq=False)
class DescribedScan:
    """By expert. It depends on the preset and the average face, and on nothing else learned."""

    first_stage: dict[str, Array]
    pairwise: dict[str, Array]
    sensor: Array  # the noise and the spacing of the scan, in mm

    @classmethod
    def of(cls, face: Face, preset: Preset) -> "DescribedScan":
        description = describe_face(face, preset.experts)
        parts = (by_name(description, experts) for experts in (preset.first_stage, preset.pairwise))
        return cls(next(parts), next(parts), sensor_of(face))


def face_in(region: Region, average: AverageFace) -> Face:
    return align(cleaned(region), average)


def described_by(model: Model, region: Region) -> DescribedScan:
    return DescribedScan.of(face_in(region, model.average), model.preset)


def describe_alike(one: Model, other: Model) -> bool:
    sources = [{e.name: e.source for e in model.preset.experts} for model in (one, other)]
    return sources[0] == sources[1] and np.array_equal(one.average.points, other.average.points)


def digest_of(scan: Scan) -> bytes:
    colors = b"" if scan.colors is None else scan.colors.tobytes()
    return hashlib.sha256(scan.points.astype(np.float32).tobytes() + colors).digest()[:16]


def region_arrays(region: Region) -> dict[str, Array]:
    arrays = {"points": region.points, "region_from_scan": region.region_from_scan}
    arrays |= {LANDMARK + name: place for name, place in region.landmarks.items()}
    return arrays if region.colors is None else arrays | {"colors": region.colors}


def region_from(arrays: dict[str, Array], name: str) -> Region:
    landmarks = {
        key.removeprefix(LANDMARK): a for key, a in arrays.items() if key.startswith(LANDMARK)
    }
    return Region(
        arrays["points"], arrays.get("colors"), arrays["region_from_scan"], landmarks, name
    )
