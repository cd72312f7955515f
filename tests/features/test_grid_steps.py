import numpy as np
import pytest
import scipy.fft
from numpy.testing import assert_allclose
from scipy.fft import dctn, fftn

from face3dx.features import Gabor, LowDCT, LowDFT, PatchDCT


@pytest.mark.parametrize(("shape", "k", "size"), [((23, 17), 5, 49), ((9, 11, 7), 3, 53)])
def test_low_coefficients_are_those_of_the_full_transforms(shape, k, size):
    grids = np.random.default_rng(0).normal(size=(2, *shape))
    axes, low = range(1, grids.ndim), np.s_[:, *[slice(k)] * len(shape)]
    dft = fftn(grids, axes=axes)[low].reshape(2, -1)
    ours = LowDFT(k).fit_transform(grids)
    assert ours.shape == (2, size)
    assert_allclose(ours, np.c_[dft.real, dft.imag[:, 1:]], atol=1e-3)
    dct = dctn(grids, axes=axes, norm="ortho")[low].reshape(2, -1)
    assert_allclose(LowDCT(k).transform(grids), dct, atol=1e-5)


@pytest.mark.parametrize(("frequency", "orientation"), [(0, 0), (2, 3), (4, 6)])
def test_a_wave_excites_its_own_gabor_kernel(frequency, orientation):
    y, x = np.indices((161, 141))
    length, angle = 141 / 32 * 2 ** (frequency / 2), np.pi * orientation / 8
    wave = np.cos(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / length)
    jets = Gabor().transform([wave + 5]).reshape(887, 5, 8)
    typical = np.median(jets, axis=0)
    assert np.unravel_index(typical.argmax(), (5, 8)) == (frequency, orientation)
    assert typical.max() == pytest.approx(0.5, abs=0.01)


def test_gabor_ignores_brightness_and_with_a_floor_contrast():
    image = np.random.default_rng(0).random((1, 83, 65))
    assert_allclose(Gabor().transform(image + 3), Gabor().transform(image), atol=1e-4)
    assert_allclose(*(Gabor(floor=1e-6).transform(gain * image) for gain in (1, 3)), atol=1e-4)


def test_patch_dct_is_scipys_on_each_patch():
    image = np.random.default_rng(0).random((12, 15))
    expected = [
        scipy.fft.dctn(image[y : y + 8, x : x + 10], norm="ortho")[:2, :2].ravel()[1:]
        for y in (0, 4)
        for x in (0, 5)
    ]
    assert_allclose(PatchDCT(2, 3, 3).transform([image])[0], np.concatenate(expected), atol=1e-5)
