"""The enrolled scans that are worth comparing with a probe in full."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion import on_shortlist
from face3dx.matching.enrolled import Enrolled
from face3dx.matching.model import Model
from face3dx.matching.template import Template

LARGE = 3000  # people, beyond which the shortlist grows with their root
MOST_GROWTH = 10
RUNNERS_UP = 7  # for each place on the shortlist
SECOND_CHANCES = 1 / 3  # of its places


def shortlist(
    model: Model,
    by_subject: Array,
    by_scan: Array,
    probes: Sequence[Template],
    enrolled: Enrolled,
) -> Array:
    """(probes, scans): the nearest subjects' best scans, and as many of their next best.

    An expression can put the right subject behind hundreds in the first stage's distances, so some
    places go to the runners-up whose sketches fit the probe's best.
    """
    growth = np.clip((enrolled.people / LARGE) ** 0.5, 1, MOST_GROWTH)
    length, labels = round((model.preset.shortlist or 0) * growth), enrolled.labels
    listed = on_shortlist(by_subject, length)[:, labels] & on_shortlist(by_scan, length)
    nearest = np.full(by_subject.shape, np.inf)
    np.minimum.at(nearest.T, labels, by_scan.T)
    best = np.where(by_scan == nearest[:, labels], by_subject[:, labels], np.nan)
    listed &= np.isnan(best)
    places = slice(length - round(SECOND_CHANCES * length), RUNNERS_UP * length)
    for expert, (probe, distances) in product(
        model.preset.pairwise, zip(probes, best, strict=True)
    ):
        if np.isfinite(distances).sum() <= places.stop or (sketch := probe.sketch(expert)) is None:
            continue
        rest = np.argsort(distances)[places]
        if (sketches := enrolled.vectors[expert.name][rest]).present.all():
            learned = model.learned.get(expert.name, {})
            guesses = expert.compare_sketches(sketch, sketches.rows, learned)
            distances[rest[np.argsort(guesses)]] = distances[rest]
    return listed | (on_shortlist(np.nan_to_num(best, nan=np.inf), length) & ~np.isnan(best))
