"""Where in a room a head may be, by a Hough transform: round, smooth surface votes for its centre.

It is cheap and permissive. Balls and shoulders pass too, and walls do not, however noisy.
"""

import numpy as np

from face3dx.arrays import Array, lengths_of
from face3dx.geometry import KDTree, fit_patches

# In millimetres. A patch spans the eyes and nose, whose relief is then part of its roughness.
CELL, PATCH_RADIUS, ROUGHEST = 20.0, 60.0, 12.0
BENDING_RADII = (30.0, 300.0)  # of a chin, and of the flattest cheek
SKULL_RADIUS, VOTE_RADIUS = 75.0, 40.0
HEAD_WIDTH = 140.0
FEWEST_CELLS = 9  # in a patch
FEWEST_VOTES, WHOLE_HEAD = 25, 45  # for half a head, and for a small whole one; most get 60 to 100
# Radians among the normals that vote for one centre. Real heads have 0.42 to 0.9, and walls 0.3.
LEAST_SPREAD = 0.35
MOST_HEADS = 32


def head_centres(cells: Array, fewest_votes: int = FEWEST_VOTES) -> list[Array]:
    """Of points that are thinned to `CELL`, the likeliest first. The signs of normals are moot."""
    if len(cells) < fewest_votes:
        return []
    patches = fit_patches(KDTree(cells), cells, PATCH_RADIUS, n_jobs=1)
    bend = np.abs(patches.mean)
    voters = (patches.neighbours >= FEWEST_CELLS) & (patches.roughness < ROUGHEST)
    voters &= (patches.gaussian > 0) & (bend * BENDING_RADII[0] < 1) & (bend * BENDING_RADII[1] > 1)
    if voters.sum() < fewest_votes:
        return []
    patches = patches.where(voters)
    outwards = np.sign(patches.mean)[:, None] * patches.normals
    votes = patches.points - SKULL_RADIUS * outwards
    counts = fit_patches(KDTree(votes), votes, VOTE_RADIUS, n_jobs=1).neighbours
    peaks = votes[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= fewest_votes)]]
    centres: list[Array] = []
    while len(peaks) and len(centres) < MOST_HEADS:  # non-maximum suppression
        supporters = outwards[lengths_of(votes - peaks[0]) < VOTE_RADIUS]
        if supporters.var(axis=0).sum() > LEAST_SPREAD**2:
            centres.append(peaks[0])
        peaks = peaks[lengths_of(peaks - peaks[0]) > HEAD_WIDTH]
    return centres
