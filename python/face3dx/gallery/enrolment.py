"""Adding a scan: whether it is good enough, and whether it is the person that it is said to be."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from face3dx.errors import RefusedError
from face3dx.fusion.calibration import lowest_rate, threshold
from face3dx.gallery.records import put_quality, put_region, put_template
from face3dx.gallery.view import View
from face3dx.matching import Matcher, Template
from face3dx.matching.decisions import PLAUSIBLE, attempt
from face3dx.matching.template import face_in
from face3dx.registration import Face, Quality, Region, cleaned, crop_of, cut_out
from face3dx.scans import ScanLike, as_scan

# The poorest scan that is enrolled. Lengths are in millimetres.
LEAST_COVERAGE, MOST_NOISE, WIDEST_SPACING, WORST_FIT = 0.4, 2.5, 6.5, 8.5
MOST_COVERED = 0.12


@dataclass(frozen=True)
class EnrolledScan:
    """A scan in a gallery, as `Gallery.scans` lists it.

    Attributes
    ----------
    id : int
        Not used again after a removal.
    subject : str
    source : str or None
        The name of its file.
    enrolled : str
        The time, in ISO 8601.
    color : bool
        Whether it has any.
    quality : Quality
    refused : str or None
        Why a rebuild found that it must match nobody.
    """

    id: int
    subject: str
    source: str | None
    enrolled: str
    color: bool
    quality: Quality
    refused: str | None = None


@dataclass(frozen=True)
class Enrolment:
    """What `Gallery.enroll` did.

    Attributes
    ----------
    subject : str
    scan : int
        Its id in the gallery.
    added : bool
        False if the subject had this scan already.
    warnings : list of str
    """

    subject: str
    scan: int
    added: bool
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Applicant:
    """All that can be done for a scan before the gallery is locked."""

    region: Region
    quality: Quality
    template: Template

    @classmethod
    def of(cls, source: ScanLike | Face, matcher: Matcher) -> Applicant:
        if isinstance(source, Face):
            region, face = crop_of(source), face_in(source, matcher.model.average)
            return cls._checked(region, face, matcher)
        return cls.in_region(cut_out(as_scan(source)), matcher)

    @classmethod
    def in_region(cls, region: Region, matcher: Matcher) -> Applicant:
        return cls._checked(region, face_in(cleaned(region), matcher.model.average), matcher)

    @classmethod
    def _checked(cls, region: Region, face: Face, matcher: Matcher) -> Applicant:
        if faults := _faults(quality := face.quality, face.spacing):
            raise RefusedError(f"too poor to enrol: {'; '.join(faults)}").about(region.name)
        return cls(region, quality, matcher.extract(face))


def _faults(quality: Quality, spacing: float) -> list[str]:
    checks = (
        (
            quality.covered > MOST_COVERED,
            f"{quality.covered:.0%} of the face is covered, so take off any mask or goggles, and"
            " keep hands and hair away",
        ),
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
            f"it is {quality.fit:.1f} mm from the shape of a face",
        ),
    )
    return [message for fails, message in checks if fails]


def scores_of(view: View, applicant: Applicant) -> dict[str, float]:
    """For the subjects that a search for it compares in full."""
    if not view.rows:
        return {}
    scores = attempt(view.matcher, [applicant.template], view.enrolled).joint[0]
    return {view.subjects[label]: scores[label] for label in np.flatnonzero(np.isfinite(scores))}


def check_identity(
    view: View, subject: str, applicant: Applicant, rate: float, force: bool
) -> list[str]:
    """Refuses somebody else's scan unless it is forced, and gives warnings."""
    alike = {row.subject for row in view.by_digest.get(applicant.region.digest, ())}
    if view.rows and lowest_rate(view.matcher.calibration(view.enrolled).pairs) <= PLAUSIBLE:
        scores = scores_of(view, applicant)
        needed = threshold(rate, view.enrolled.people)
        rivals = {name: s for name, s in scores.items() if s >= needed and name != subject}
        if view.can_match(subject) and not force:
            if (own := scores.get(subject)) is None:
                allowed = view.enrolled.labels == (label := view.labels[subject])
                matches = attempt(view.matcher, [applicant.template], view.enrolled, allowed)
                own = matches.joint[0, label]
            if not own >= max([threshold(PLAUSIBLE, 1), *rivals.values()]):
                raise _unlike(subject, own, rivals).about(applicant.region.name)
        alike |= rivals.keys()
    return [f"{subject} looks like {name}, who is enrolled too" for name in sorted(alike)]


def _unlike(subject: str, score: float, rivals: dict[str, float]) -> RefusedError:
    fault = (
        "shares too little of the face with the scans of"
        if np.isnan(score)
        else "does not look like"
    )
    instead = f", and does look like {max(rivals, key=rivals.__getitem__)}" if rivals else ""
    return RefusedError(f"it {fault} {subject}{instead}. If it is {subject}, enrol it with force.")


def add(view: View, subject: str, applicant: Applicant) -> int:
    region, template, quality = applicant.region, applicant.template, applicant.quality
    details = {
        "source": region.name and Path(region.name).name,
        "enrolled": datetime.now(UTC).isoformat(timespec="seconds"),
        "color": region.colors is not None,
    }
    scan = view.store.add_scan(subject, region.digest, details)
    put_quality(view.store, scan, quality, template)
    put_region(view.store, scan, region)
    put_template(view.store, scan, template, view.matcher)
    view.catch_up(view.store)
    return scan
