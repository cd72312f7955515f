"""Scans as vectors, for a search or a classifier of the user's own."""

from collections.abc import Iterable

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.files import PathLike
from face3dx.matching import FaceLike, Matcher, Model, Template, as_model
from face3dx.matching.embedding import embeddings
from face3dx.matching.template import extract_each
from face3dx.presets import DEFAULT
from face3dx.scans import as_sources
from face3dx.threads import batches, one_blas_thread

BATCH = 256  # scans whose descriptions are held at a time


def embed(
    scans: Iterable[FaceLike], model: Model | PathLike | None = None, n_jobs: int | None = -1
) -> Array:
    """Turn each scan into one vector, from its shape and any texture. It needs no gallery.

    Vectors of one release and model are compared by their dot product. It ranks, but has no
    false-match rate and no veto. They are face data, and should be kept as safe as scans.

    Parameters
    ----------
    scans : list of Scan, Face or path
        Each shows one face, or the nearest is taken.
    model : Model or path, optional
        From `train`. Without one, the face network takes part if it has been fetched.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    (scans, length) float32 array
        Unit rows. That of a scan that fails is NaN, and the cause is logged.
    """
    given = as_model(model)
    matcher = Matcher(given or Model.blank())
    if not (experts := matcher.model.experts):
        raise InputError("the model has no expert that gives a vector")
    absent = [] if given else [expert for expert in DEFAULT.first_stage if expert not in experts]
    results = extract_each(as_sources(scans), experts, matcher.model.average, "Embedding", n_jobs)
    templates = (result or Template() for result in results)
    with one_blas_thread():
        parts = [embeddings(matcher, some, absent) for some in batches(templates, BATCH)]
        return np.vstack(parts or [embeddings(matcher, [], absent)])
