"""Enrolled people on disk, and decisions about probes at a set false-match rate."""

from face3dx.errors import RefusedError
from face3dx.gallery.enrolment import EnrolledScan, Enrolment
from face3dx.gallery.gallery import Gallery
from face3dx.matching import Candidate, Decision, Result

__all__ = [
    "Candidate",
    "Decision",
    "EnrolledScan",
    "Enrolment",
    "Gallery",
    "RefusedError",
    "Result",
]
