import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from scipy.spatial.distance import pdist
from sklearn import decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.estimator_checks import parametrize_with_checks

from face3dx.features import ICA, LDA, NMF, PCA, QRNormalizer

STEPS = [PCA(3), LDA(3), ICA(3), NMF(3), QRNormalizer()]


def people(count, scans, size, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(count), scans)
    within = rng.normal(size=(len(labels), size)) @ rng.normal(size=(size, size)) / size**0.5
    return 5 + rng.normal(size=(count, size))[labels] + within, labels


@parametrize_with_checks(STEPS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("size", [8, 500])
def test_pca_equals_scikit_learns(size):
    rows = people(30, 1, size)[0]
    theirs = decomposition.PCA(5, svd_solver="full").fit_transform(rows)
    assert_allclose(np.abs(PCA(5).fit_transform(rows)), np.abs(theirs), atol=1e-8)


def test_lda_without_shrinkage_equals_scikit_learns():
    rows, labels = people(6, 40, 10)
    ours, theirs = (
        LDA(3, shrinkage=0).fit(rows, labels),
        LinearDiscriminantAnalysis().fit(rows, labels),
    )
    assert subspace_angles(ours.matrix_, theirs.scalings_[:, :3]).max() < 1e-6
    assert_allclose(pdist(ours.transform(rows)), pdist(theirs.transform(rows)[:, :3]), rtol=0.02)


def test_ica_unmixes_independent_sources():
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(2000, 3))
    found = ICA(3).fit_transform(sources @ rng.normal(size=(3, 40)))
    assert np.abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1).min() > 0.99


def test_nmf_codes_are_non_negative_and_rebuild_the_components():
    rows = people(60, 1, 200)[0]
    nmf = NMF(10).fit(rows)
    codes, shifted = nmf.transform(rows), PCA(10).fit_transform(rows) + nmf.shift_
    assert codes.min() >= 0 and nmf.components_.min() >= 0
    assert np.abs(codes @ nmf.components_ - shifted).mean() < 0.02 * shifted.std()
    assert nmf.transform(-50 * rows).min() >= 0


@pytest.mark.parametrize("scans", [1, 4])
def test_qr_whitens_the_features_or_their_spread_within_people(scans):
    rows, labels = people(2000 // scans, scans, 5)
    rows *= [1e3, 10, 1, 1, 0.1]
    mapped = QRNormalizer().fit_transform(rows, labels).reshape(-1, scans, 5)
    spread = (mapped - mapped.mean(axis=1, keepdims=True) * (scans > 1)).reshape(-1, 5)
    freedom = 1999 if scans == 1 else 1500
    assert_allclose(spread.T @ spread / freedom, np.eye(5), atol=0.05)


@pytest.mark.parametrize("step", [PCA(90), LDA(90), ICA(90), NMF(90), QRNormalizer()], ids=repr)
@pytest.mark.parametrize(("count", "scans"), [(1, 1), (1, 3), (2, 1), (3, 2), (12, 1)])
@pytest.mark.parametrize("spread", [1, 0])
def test_too_little_data_never_gives_nan(step, count, scans, spread):
    rows, labels = people(count, scans, 50)
    fitted = step.fit((spread * rows).astype(np.float32), labels)
    mapped = fitted.transform(people(4, 1, 50, seed=1)[0])
    assert np.isfinite(mapped).all() and np.abs(mapped).max() < 1e9
    if not isinstance(step, QRNormalizer):
        assert mapped.shape[1] <= max(1, len(rows) - 1)
