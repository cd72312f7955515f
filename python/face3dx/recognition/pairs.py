"""Registering one scan, and comparing two."""

import numpy as np

from face3dx.files import PathLike
from face3dx.matching import FaceLike, Matcher, Model, Result, model_or_default
from face3dx.matching.decisions import Probe, attempt, decide, frames_of
from face3dx.matching.template import face_in
from face3dx.rates import DEFAULT_RATE, as_rate
from face3dx.registration import Face
from face3dx.threads import one_blas_thread


def register(scan: FaceLike, model: Model | PathLike | None = None) -> Face:
    """Find the face in a scan, and align it.

    Parameters
    ----------
    scan : Scan, Face or path
        Of several faces in it, the nearest is taken.
    model : Model or path, optional
        Whose average face it is aligned to. By default, the generated one.

    Returns
    -------
    Face

    Raises
    ------
    NoFaceError
        If no face is found.
    """
    with one_blas_thread():
        return face_in(scan, model_or_default(model).average)


def compare(
    a: Probe,
    b: Probe,
    false_match_rate: float = DEFAULT_RATE,
    model: Model | PathLike | None = None,
) -> Result:
    """Decide whether two scans show the same person.

    Parameters
    ----------
    a, b : Scan, Face, path, or a list of them
        A list is several frames of one person.
    false_match_rate : float
        How often two different people may be called the same. By default 0.01.
    model : Model or path, optional
        From `train`.

    Returns
    -------
    Result
        True only for a match. It is what a gallery that holds only `b` would say of `a`.
    """
    rate, matcher = as_rate(false_match_rate), Matcher(model_or_default(model))
    with one_blas_thread():
        frames, references = (frames_of(probe, matcher, -1) for probe in (a, b))
        labels = np.zeros(len(references), int)
        matcher = matcher.fit(references, labels)
        enrolled = matcher.enrol(references, labels)
        result = decide(attempt(matcher, frames, enrolled), 1, rate, matcher.calibration(enrolled))
        return result.about(frames)
