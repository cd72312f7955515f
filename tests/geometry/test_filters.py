import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy import ndimage, signal

from face3dx.geometry import Convolution, FixedPointImages, Raster, blur

pytestmark = pytest.mark.usefixtures("each_instruction_set")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("deviation", [0.01, 0.5, 2])
@pytest.mark.parametrize("shape", [(40, 30), (2, 23, 49)])
def test_blur_is_scipys(rng, shape, deviation):
    images = rng.random(shape)
    expected = ndimage.gaussian_filter(
        images, deviation, mode="constant", truncate=5, axes=(-2, -1)
    )
    assert_allclose(blur(images, deviation), expected, atol=1e-5)


@pytest.mark.parametrize("shape", [(1, 1), (3, 18), (20, 2)])
def test_a_blur_wider_than_the_image_gives_its_mean(rng, shape):
    image = rng.random(shape)
    assert_allclose(blur(image, 1e12), image.mean(), rtol=1e-5)


@pytest.mark.parametrize(("stride", "padding"), [(1, 1), (2, 0), (2, 1)])
@pytest.mark.parametrize(("size", "outputs"), [(3, 2), (4, 16), (7, 41)])
def test_a_convolution_equals_brute_force(rng, size, outputs, stride, padding):
    image, kernel = rng.normal(size=(9, 8, 3)), rng.normal(size=(size, size, 3, outputs))
    biases, padded = rng.normal(size=outputs), np.pad(image, [(padding,) * 2] * 2 + [(0, 0)])
    windows = sliding_window_view(padded, (size, size), (0, 1))[::stride, ::stride]
    expected = np.einsum("yxcij,ijco->yxo", windows, kernel) + biases
    layer = Convolution(kernel, biases, stride, padding)
    assert_allclose(layer(image), expected, atol=1e-4)
    assert_allclose(layer(image, relu=True), expected.clip(0), atol=1e-4)
    with pytest.raises(ValueError):
        layer(image[..., :2])


@pytest.mark.parametrize("columns", [5, 13, 16])
def test_cross_correlation_equals_scipys(rng, columns):
    images = rng.normal(size=(3, 2, 11, columns)) * [[[1e-3]], [[50]]]
    images[1, 0], images[2, 1] = 0, images[0, 1]  # nothing, and the largest product there is
    first, *others = map(FixedPointImages, images)
    planes = [(0, 0), (1, 1), (0, 1)]
    for (i, j), sums in zip(planes, first.correlate(others, planes), strict=True):
        for other, found in zip(images[1:, j], sums, strict=True):
            expected = signal.correlate2d(np.pad(images[0, i], 3), other, "valid").ravel()
            most = np.linalg.norm(images[0, i]) * np.linalg.norm(other)
            assert_allclose(found, expected, atol=1e-4 * most + 1e-20)


def test_samples_equal_scipys_and_splats_are_their_transpose(rng):
    raster = Raster(step=2, rows=5, columns=7)
    images, places = rng.random((2, 5, 7)), rng.uniform(-9, 9, (99, 2))
    pixels, values = raster.pixels_at(places)[::-1], rng.random((1, 99))
    expected = [ndimage.map_coordinates(i, pixels, order=1, mode="nearest") for i in images]
    assert_allclose(raster.sample(images, places), expected, atol=1e-6)
    sums = (raster.splat(places, values) * images).sum(axis=(1, 2))
    assert_allclose(sums, [values[0] @ expected[0], expected[1].sum()], rtol=1e-5)
