"""The hierarchical scheme (2005, section 3.2)."""

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion.ranking import after_shortlist, class_distances
from face3dx.fusion.rules import Fusion
from face3dx.geometry import distance_matrix
from face3dx.threads import in_threads

CUBIC_RANK_SUM = Fusion("RANK-SUM", top=6, power=3, instances=True)


def hierarchical(
    first: Array,
    probes: Array,
    gallery: Array,
    labels: Array,
    instances: int = 80,
    n_components: int = 30,
    fusion: Fusion = CUBIC_RANK_SUM,
    n_jobs: int | None = -1,
) -> Array:
    """Rank by a first matcher, and then again by an LDA that is fitted for each probe.

    Parameters
    ----------
    first : (probes, gallery) array
        The first matcher's distances.
    probes, gallery : arrays
        A vector for each scan, for the LDA. They should be short, such as principal components.
    labels : array
        The class of each gallery scan.
    instances : int
        The classes of so many nearest scans form the shortlist, on which the LDA is fitted.
    n_components : int
        Of the LDA.
    fusion : Fusion
        Of the two rankings.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    (probes, classes) array
        Distances. Classes off the shortlist come last, in the first matcher's order.
    """
    from face3dx.features import LDA  # and so scikit-learn, which no other rule needs

    labels = np.unique(labels, return_inverse=True)[1]

    def second_stage(row: int) -> Array:
        fused = np.full(labels.max() + 1, np.nan)
        known = np.sort(first[row][np.isfinite(first[row])])
        if not len(known):
            return fused
        classes = np.unique(labels[first[row] <= known[:instances][-1]])
        members = np.isin(labels, classes)
        lda = LDA(n_components).fit(gallery[members], labels[members])
        projected = lda.transform(np.vstack([probes[row], gallery[members]]))
        second = distance_matrix(projected[:1], projected[1:], "l2", n_jobs=1)
        fused[classes] = fusion([first[row, members][None], second], labels[members])[0]
        return fused

    second = np.array(list(in_threads(second_stage, range(len(first)), n_jobs)))
    return after_shortlist(second.reshape(len(first), -1), class_distances(first, labels))
