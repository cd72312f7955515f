import numpy as np
from numpy.testing import assert_array_equal

from face3dx.fusion import hierarchical, nearest_class


def test_lda_corrects_the_first_matcher_but_only_on_its_shortlist():
    # Only y tells A from B, and x varies widely within each. C is far from the probe.
    gallery = np.array(
        [[0, 0], [20, 0.1], [40, -0.1], [9, 3], [29, 3.1], [49, 2.9], [10, 0], [10, 0.1]]
    )
    labels, probes = np.array(list("AAABBBCC")), np.array([[10, 0.0], [np.nan, np.nan]])
    first = np.array([[2, 3, 5, 1, 4, 6, 8, 7], [np.nan] * 8])
    fused = hierarchical(first, probes, gallery, labels, instances=2)
    assert_array_equal(fused[0].argsort(), [0, 1, 2])
    assert_array_equal(nearest_class(fused), [0, -1])
