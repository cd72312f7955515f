"""Searches among teams that are drawn from labelled scans, with the inputs of each pair."""

from dataclasses import dataclass, replace

import numpy as np

import face3dx as fx
from face3dx.batches import each_scan
from face3dx.fusion.calibration import cohort_shares, threshold, vetoed
from face3dx.matching import Matcher, Model, Template
from face3dx.matching.matcher import T_NORM_COHORT
from face3dx.matching.template import crop_in
from face3dx.matching.training import examples
from face3dx.presets.default import DEFAULT
from face3dx.rates import DEFAULT_RATE

MOST_PEOPLE = 60  # of a set
TEAMS = (1, 2, 5, 10)  # and three quarters of the set
POSES = 3  # galleries with a scan of each person drawn at random, beside the frontal one
MATCHER = Matcher(Model.blank())


@dataclass(frozen=True)
class Trial:
    """Searches among teams of one size. Arrays are (searches, team)."""

    source: str
    real: bool
    protocol: str
    inputs: dict
    probes: np.ndarray  # the person in each search
    enrolled: np.ndarray
    shares: np.ndarray  # (searches, cohort, team)

    @property
    def size(self):
        return self.enrolled.shape[1]

    @property
    def genuine(self):
        return self.probes[:, None] == self.enrolled

    def of_probes(self, kept):
        inputs = {name: values[kept] for name, values in self.inputs.items()}
        rest = {name: getattr(self, name)[kept] for name in ("probes", "enrolled", "shares")}
        return replace(self, inputs=inputs, **rest)

    def scores(self, calibration):
        """By all experts, and by shape."""
        cohort = np.arange(self.size)[:T_NORM_COHORT]
        scores = calibration(self.inputs, DEFAULT.weights, cohort, self.shares)
        return np.nan_to_num(scores, nan=-np.inf)

    def outcomes(self, calibration, veto=True):
        """Whether each member is named rightly, and whether each stranger is named."""
        (joint, shape), member = self.scores(calibration), self.genuine.any(axis=1)
        first = np.arange(len(joint)), joint.argmax(axis=1)
        named = (vetoed(joint, shape) if veto else joint)[first] >= threshold(
            DEFAULT_RATE, self.size
        )
        return (named & self.genuine[first])[member], named[~member]


def in_grey(crop):
    grey = crop.colors.mean(axis=1, keepdims=True).round().astype(np.uint8)
    return replace(crop, colors=grey.repeat(3, axis=1))


def covered(crop, rng):
    """Without what a mask, goggles or a hand would hide."""
    x, y, _ = crop.points.T
    hidden = (
        y < rng.uniform(8, 25) - rng.uniform(0, 0.3) * np.abs(x),
        np.abs(y - 32) < rng.uniform(15, 28),
        np.hypot(x - rng.uniform(-50, 50), y - rng.uniform(-50, 40)) < rng.uniform(35, 55),
    )[rng.choice(3, p=(0.6, 0.2, 0.2))]
    return replace(crop, points=crop.points[~hidden], colors=crop.colors[~hidden])


def template_of(crop):
    try:
        return MATCHER.extract(crop)
    except fx.NoFaceError:
        return Template()


def cosines_of(probes, gallery):
    """Of each expert's part of the embedding."""
    sides = MATCHER.vectors(probes), MATCHER.vectors(gallery)
    for expert in MATCHER.model.experts:
        vectors = (side[expert.name] for side in sides)
        directions = (replace(v, rows=expert.directions(v.rows)) for v in vectors)
        yield f"{expert.name} cosine", 1 - expert.distances(*directions)


def searches(probes, labels, gallery, repeats, rng):
    """For each team: its size, and the fields of a trial. `gallery` has a scan of each person."""
    people = len(gallery)
    sizes = sorted({size for size in (*TEAMS, round(0.75 * people)) if size < people})
    teams = [
        team
        for size in sizes
        for _ in range(1 if size == 1 else repeats)
        for team in rng.permutation(people)[: people // size * size].reshape(-1, size)
    ]
    cosines = dict(cosines_of(probes, gallery))
    for team, inputs in examples(MATCHER, probes, gallery, teams):
        inputs |= {name: values[:, team] for name, values in cosines.items()}
        sensors = np.array([gallery[person].sensor for person in team])
        shares = cohort_shares(np.arange(len(team))[:T_NORM_COHORT], team, sensors)
        yield len(team), (inputs, labels, *(a[None].repeat(len(labels), 0) for a in (team, shares)))


def trials_among(crops, labels, frontal, source, real):
    rng, people = np.random.default_rng(0), labels.max() + 1
    bare, hidden = (list(map(template_of, c)) for c in (crops, (covered(c, rng) for c in crops)))
    # A small set is drawn more often, so that each has about as many searches.
    draws = [("frontal", bare, bare), *POSES * -(-20 // people) * [("any pose", bare, bare)]]
    draws += real * [("covered", hidden, bare), ("both covered", hidden, hidden)]
    found = {}
    for protocol, probes, enrolled in draws:
        eligible = frontal | (protocol == "any pose")
        scans = [rng.choice(np.flatnonzero(eligible & (labels == p))) for p in range(people)]
        rest = np.setdiff1d(np.arange(len(labels)), scans)
        probes, gallery = [probes[i] for i in rest], [enrolled[i] for i in scans]
        repeats = 6 if protocol == "frontal" else 2
        for size, fields in searches(probes, labels[rest], gallery, repeats, rng):
            found.setdefault((protocol, size), []).append(fields)
    for (protocol, _), parts in found.items():
        inputs, *others = zip(*parts, strict=True)
        stacked = {name: np.vstack([part[name] for part in inputs]) for name in inputs[0]}
        yield Trial(source, real, protocol, stacked, *map(np.concatenate, others))


def trials_of(manifest, source, real):
    """By kind of texture. A scan with no face is left out here; `bench/decisions.py` counts it."""
    data = fx.load_dataset(manifest, landmarks=False)
    data = data[np.isin(data.subjects, data.with_role("gallery").subjects[:MOST_PEOPLE])]
    crops = list(each_scan(crop_in, data.scans.files, source, 1))
    data, crops = data[np.array(list(map(bool, crops)))], list(filter(None, crops))
    about = np.unique(data.subjects, return_inverse=True)[1], data.roles == "gallery", source, real
    given = list(trials_among(crops, *about))
    is_grey = np.isfinite(given[0].inputs["TEX-TINT"]).mean() < 0.5
    grey = list(trials_among(list(map(in_grey, crops)), *about)) if real and not is_grey else given
    colour = [] if is_grey else given
    return {
        "network": given,
        "colour": without("TEX-DLIB", colour),
        "grey": without("TEX-DLIB", grey),
        "shape": without("TEX-", given),
    }


def without(prefix, trials):
    return [
        replace(t, inputs={n: v for n, v in t.inputs.items() if not n.startswith(prefix)})
        for t in trials
    ]
