"""Adding a scan: whether it is good enough, and whether it is the person that it is said to be."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from face3dx.errors import RefusedError
from face3dx.fusion.calibration import NO_STRANGER
from face3dx.gallery.records import DescribedScan, digest_of, face_in, region_arrays
from face3dx.gallery.search import FULL_VIEW, compare_with
from face3dx.gallery.shortlist import nearest
from face3dx.gallery.store import Store
from face3dx.gallery.view import View
from face3dx.recognition import Model
from face3dx.recognition.samples import templates_of
from face3dx.registration import Quality, Region, cut_out
from face3dx.scans import ScanLike, as_scan

# The poorest scan that is enrolled. Lengths are in millimetres.
LEAST_COVERAGE, MOST_NOISE, WIDEST_SPACING, WORST_FIT = 0.4, 2.5, 6.5, 8.5
# A new scan is somebody else's if its subject is this many deviations behind another person.
BEHIND, BEHIND_IN_PART = 0.3, 1.2
SAME_FACE, FEWEST_STRANGERS = 4.0, 6  # for a warning
RIVALS = 6  # the likeliest scans, which a new one is checked against


@dataclass(frozen=True)
class EnrolledScan:
    id: int  # never used again for another scan
    subject: str
    source: str | None  # the name of its file
    enrolled: str  # the time, in ISO 8601
    color: bool
    quality: Quality


@dataclass(frozen=True)
class Enrolment:
    subject: str
    scan: int
    added: bool  # False if the subject had this scan already
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Applicant:
    """All that can be done for a scan before the gallery is locked."""

    region: Region
    digest: bytes
    quality: Quality
    described: DescribedScan

    @classmethod
    def of(cls, source: ScanLike, model: Model) -> "Applicant":
        scan = as_scan(source)
        region = cut_out(scan)
        face = face_in(region, model.average)
        if faults := _faults(face.quality, face.spacing):
            raise RefusedError(f"too poor to enrol: {'; '.join(faults)}").about(scan.name)
        return cls(region, digest_of(scan), face.quality, DescribedScan.of(face, model.preset))


def _faults(quality: Quality, spacing: float) -> list[str]:
    checks = (
        (
            quality.coverage < LEAST_COVERAGE,
            f"only {quality.coverage:.0%} of the face is seen, not {LEAST_COVERAGE:.0%}",
        ),
        (
            quality.noise > MOST_NOISE,
            f"its noise is {quality.noise:.1f} mm, and at most {MOST_NOISE} mm will do",
        ),
        (
            spacing > WIDEST_SPACING,
            f"its points are {spacing:.1f} mm apart, and at most {WIDEST_SPACING} mm will do",
        ),
        (
            quality.fit > WORST_FIT,
            f"it is {quality.fit:.1f} mm from the shape of a face. Is the face covered?",
        ),
    )
    return [message for fails, message in checks if fails]


def check_identity(
    view: View, store: Store, subject: str, applicant: Applicant, force: bool
) -> list[str]:
    """Refuses somebody else's scan unless it is forced, and gives warnings."""
    if not view.ids:
        return []
    frames, own = [view.probe(applicant.described)], view.scans_of.get(subject, [])
    found = compare_with(view, store, frames, [*own, *nearest(view, frames, RIVALS)], rough=True)
    others: dict[str, float] = {}  # each subject's best lead
    for scan, lead in zip(found.scans, found.leads.tolist(), strict=True):
        name = view.rows[scan].subject
        others[name] = float(np.fmax(lead, others.get(name, np.nan)))
    best = others.pop(subject, np.nan)
    if own and not force:
        rival = max(others, key=others.__getitem__, default="")
        behind = others.get(rival, -np.inf) - best
        seen = min(applicant.quality.coverage, max(view.rows[scan].coverage for scan in own))
        allowed = BEHIND if seen > FULL_VIEW else BEHIND_IN_PART
        if best < 0 or (best < NO_STRANGER and behind > allowed):
            instead = f", and does look like {rival}" if best + behind > SAME_FACE else ""
            message = f"it does not look like {subject}{instead}. If it is, enrol it with force."
            raise RefusedError(message).about(applicant.region.name)

    alike = {view.rows[scan].subject for scan in view.scans_with(applicant.digest)}
    if len(found.sensors) >= FEWEST_STRANGERS:
        same = SAME_FACE * (1 + 5 / len(found.sensors))  # a few strangers say less
        alike |= {name for name, lead in others.items() if lead > same}
    return [f"{subject} looks like {name}, who is enrolled too" for name in sorted(alike)]


def add(view: View, store: Store, subject: str, applicant: Applicant) -> int:
    region, described = applicant.region, applicant.described
    details = {
        "source": region.name and Path(region.name).name,
        "enrolled": datetime.now(UTC).isoformat(timespec="seconds"),
        "color": region.colors is not None,
        "quality": asdict(applicant.quality),
    }
    scan = store.add_scan(
        subject, applicant.digest, details, [*described.sensor, applicant.quality.coverage]
    )
    templates = templates_of(view.model, [described.first_stage])[0]
    store.put_arrays(scan, "region", region_arrays(region))
    put_described(store, scan, described)
    store.put_arrays(scan, "templates", templates)
    store.set_code(scan, view.index.code_of(templates))
    return scan


def put_described(store: Store, scan: int, described: DescribedScan) -> None:
    store.put_arrays(scan, "descriptions", described.first_stage)
    store.put_arrays(scan, "surfaces", described.pairwise)
