import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import face3dx as fx


def test_points_that_were_not_measured_are_dropped_with_their_colours():
    points = [[1, 2, 3], [np.nan, 0, 0], [0, 0, 0], [0, np.inf, 1], [0, 0, 0], [4, 5, 6]]
    scan = fx.Scan(points, np.arange(18).reshape(6, 3))
    assert_array_equal(scan.points, [[1, 2, 3], [4, 5, 6]])
    assert_array_equal(scan.colors, [[0, 1, 2], [15, 16, 17]])


@pytest.mark.parametrize(
    "colors",
    [[[255, 51, 0]], [[1, 0.2, 0]], [[255.0, 51, 0]], [[65535, 13107, 0]], [[255, 51, 0, 9]]],
)
def test_colours_in_any_range(colors):
    assert_array_equal(fx.Scan([[1, 2, 3]], colors).colors, [[255, 51, 0]])


@pytest.mark.parametrize(
    "camera",
    [
        (100, 200, 1, 0.5),
        [[100, 0, 1], [0, 200, 0.5], [0, 0, 1]],
        {"width": 3, "height": 2, "intrinsic_matrix": [100, 0, 0, 0, 200, 0, 1, 0.5, 1]},
        {"fx": 100, "fy": 200, "cx": 1, "cy": 0.5},
        {"intrinsic": {"intrinsic_matrix": ["100", 0, 0, 0, 200, 0, 1, "0,5", 1]}},
        {"fx": "100", "fy": 200, "ppx": 1, "ppy": 0.5},
    ],
)
def test_depth_is_projected_through_a_pinhole(camera):
    scan = fx.Scan.from_depth([[4000, 0, 65535], [0, 0, 2000]], camera, depth_scale=0.25)
    assert_allclose(scan.points, [[-10, -2.5, 1000], [5, 1.25, 500]])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fx.Scan(np.ones((5, 2))), "shape"),
        (lambda: fx.Scan(np.ones((5, 3)), np.ones((4, 3))), "aligned"),
        (lambda: fx.Scan(np.ones((5, 3)), landmarks={"ear": [1, 2, 3]}), "names"),
        (lambda: fx.Scan(np.ones((5, 3)), landmarks={"nose_tip": [1, 2]}), "nose_tip"),
        (lambda: fx.Scan(np.ones((5, 3)), unit="ft"), "unit"),
        (lambda: fx.Scan.from_depth(np.ones((2, 3)), (0, 1, 1, 1)), "focal"),
        (lambda: fx.Scan.from_depth(np.ones((2, 3)), {"fx": 1}), "fy"),
        (lambda: fx.Scan.from_depth(np.ones((2, 3)), (1, 1, 1, 1), np.ones((4, 9, 3))), "aligned"),
        (
            lambda: fx.Scan.from_depth(
                np.ones((2, 3)), {"fx": 1, "fy": 1, "cx": 1, "cy": 1, "width": 9, "height": 4}
            ),
            "9×4",
        ),
    ],
)
def test_bad_arguments_name_the_cause(call, cause):
    with pytest.raises(fx.InputError, match=cause):
        call()


@pytest.mark.filterwarnings("error")
def test_half_precision_gives_no_warning():
    depth, color = np.float16([[500, 0, np.inf]]), np.float16([[1, 0, 0]])
    scan = fx.Scan.from_depth(depth, (100, 100, 1, 0), color)
    assert scan.points.tolist() == [[-5, 0, 500]] and scan.colors.tolist() == [[255] * 3]


def test_a_frame_keeps_its_larger_colour_image_and_its_own_arrays():
    depth = np.full((30, 40), 700, np.uint16)
    small = np.random.default_rng(0).integers(1, 256, (30, 40, 3), np.uint8)
    image = small.repeat(3, axis=0).repeat(3, axis=1)
    scan = fx.Scan.from_depth(depth, (50, 50, 20, 15), image, time=2)
    kept = image.copy()
    depth[:], image[:] = 0, 0  # as a camera reuses its buffers
    assert np.array_equal(scan.image, kept) and (scan.depth == 700).all() and scan.time == 2.0
    assert np.array_equal(scan.colors, small.reshape(-1, 3))
    assert np.array_equal(scan.colors_at(scan.points), scan.colors)
    assert np.allclose(scan.to_image(scan.points[[0, -1]]), [[1, 1], [118, 88]])
    with pytest.raises(fx.InputError, match="aligned"):
        fx.Scan.from_depth(depth, (50, 50, 20, 15), image[:68])
