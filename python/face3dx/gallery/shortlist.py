"""The enrolled scans that are worth comparing with a probe in full."""

from collections.abc import Sequence

import numpy as np

from face3dx.gallery.view import View
from face3dx.recognition.samples import Prepared, sketchers

SHORTEST, LONGEST = 40, 400
RUNNERS_UP = 7  # for each place on the shortlist
SECOND_CHANCES = 1 / 3  # of its places


def nearest(view: View, frames: Sequence[Prepared], count: int) -> list[int]:
    return [view.ids[place] for place in view.index.nearest(frames, count).tolist()]


def shortlist(view: View, frames: Sequence[Prepared]) -> list[int]:
    """It grows with the gallery, as the right scan has more rivals in the index.

    An expression can put that scan behind hundreds of them, so some places go to the runners-up
    whose sketches fit the probe's best.
    """
    usual = max(view.model.preset.shortlist or SHORTEST, int(0.7 * len(view.ids) ** 0.5))
    length = min(usual, LONGEST)
    for name, step in sketchers(view.model).items():
        probes = [frame[name] for frame in frames if name in frame]
        if probes and RUNNERS_UP * length < len(view.ids):
            places = view.index.nearest(frames, RUNNERS_UP * length)
            rest = places[length - round(SECOND_CHANCES * length) :]
            others = view.index.codes(name, rest)
            rest[:] = rest[np.argsort(sum(step.misfits(probe, others) for probe in probes))]
            return [view.ids[place] for place in places[:length].tolist()]
    return nearest(view, frames, length)
