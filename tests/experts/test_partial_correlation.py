import numpy as np
from numpy.testing import assert_allclose

from face3dx.arrays import unit_vectors
from face3dx.experts import Cohort, PartialCorrelation, Vectors


def test_it_is_the_cosine_in_the_cohort_s_metric_without_the_candidate(face):
    rng = np.random.default_rng(0)
    rows = (rng.normal(0, 25, (17, 300)) + rng.normal(0, 20, 300)).clip(-127, 127).astype(np.int8)
    prior, probes, gallery = rows[0], rows[1:4], rows[4:]
    labels, present = np.array([0, 0, 1, 2, 2, 2, 3, 4, 0, 5, 6, 6, 7]), np.arange(13) != 6
    expert = PartialCorrelation("X", lambda _: prior, ridge=0.2, prior=lambda: face)
    cohort = Cohort(np.arange(8), labels)
    found = None
    for end in (9, 13):  # the gallery grows, and its cohort stays
        cohort.labels, enrolled = labels[:end], Vectors(gallery[:end][present[:end]], present[:end])
        found = expert.compare(Vectors(probes, np.ones(3, bool)), enrolled, cohort, 1)

    assert np.isnan(found["X"][:, 6]).all()
    for scan in np.flatnonzero(present):
        others = unit_vectors(
            1.0 * np.vstack([prior, gallery[:8][present[:8] & (labels[:8] != labels[scan])]])
        )
        metric = 0.2 * np.linalg.inv(others.T @ others + 0.2 * np.eye(300))
        a, b = unit_vectors(1.0 * probes), unit_vectors(1.0 * gallery[scan])
        lengths = np.sqrt(np.diag(a @ metric @ a.T) * (b @ metric @ b))
        assert_allclose(found["X"][:, scan], 1 - a @ metric @ b / lengths, atol=3e-3)
        assert_allclose(found["X novelty"][:, scan], np.log(lengths), atol=3e-3)
