"""Fit the default preset's calibration, and print its figures cross-validated over people and sets.

usage: python training/calibration.py REAL_MANIFEST... [--simulated MANIFEST...] [--out FILE]

Each manifest is one sensor and population, with a frontal scan of each person in the role
"gallery". The regressions also see simulated scans, at a small weight, so that they behave on
cleaner ones than any real set has. Thresholds and margins come from the real sets alone, and
simulated ones can only make them stricter for such scans. It needs the weights that `face3dx
download` fetches.
"""

import argparse
import json
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, ndtr, ndtri

from face3dx.demo import write_dataset
from face3dx.fusion.calibration import (
    VETO_RATE,
    Calibration,
    Regression,
    evidence_of,
    pairs_among,
)
from face3dx.matching.training import IMPOSTOR_ODDS
from face3dx.presets.default import CALIBRATION_FILE, DEFAULT
from face3dx.rates import DEFAULT_RATE
from face3dx.threads import in_threads
from trials import TEAMS, trials_of

COMMON = [
    *("ICP-DETAIL", "ICP-NOSE", "FACE-SLOPE", "reference slope", "reference detail"),
    *("overlap", "view", "view*view", "noise", "alone", "ICP-DETAIL*overlap"),
]
SHAPE = [
    *("ICP-GAP", "ICP-SLOPE", "NOSE-SLOPE", "FACE-DETAIL", "coverage", "ICP-DETAIL*noise"),
    *("FACE-SLOPE novelty", "FACE-SLOPE*FACE-SLOPE novelty"),
]
TEXTURE = [
    *("TEX-EDGES", "TEX-POOLED", "sidelobe", "reference edges", "TEX-POOLED novelty"),
    *("TEX-EDGES*view", "TEX-POOLED*TEX-POOLED novelty"),
    *("TEX-EDGES*noise", "TEX-POOLED*noise", "sidelobe*noise"),
]
# The network confuses some groups of people far more than others, and only a grey set has such a
# group. So one regression serves colour and grey, and that set gives it its margin.
TERMS = {
    "network": [*COMMON, *TEXTURE, "TEX-DLIB"],
    "colour": [*COMMON, *TEXTURE, "TEX-TINT"],
    "grey": COMMON + TEXTURE,
    "shape": COMMON + SHAPE,
}
RANKED = [*DEFAULT.weights]
LEAST = {"overlap": 0.35}  # of the face; a profile and a frontal scan share half of it

FRONTAL = 0.25  # radians between two views
VETO_AIM = 0.05  # of such strangers; two calm faces are more alike than the trials' probes are

SIMULATED_WEIGHT = 0.15  # of each such set, where a real one has 1
MOST_IMPOSTORS = 10_000  # pairs of each trial that a regression is fitted to
RIDGE, FOLDS = 0.003, 3
AIM = 0.8 * DEFAULT_RATE  # of strangers named, in the worst real set
SHIFTS = np.arange(-0.25, 2, 0.025)  # of z; lower, and only a cohort would keep strangers out
SKEW_STEP = 0.005
# A set of n people understates its strangers' z by up to this over √n. A score that let 1% in among
# six people under one infrared light let in 6% among eleven others; with the network, 1.2%.
FEW_PEOPLE, WITH_NETWORK = 3.0, 0.5


def regression(terms, trials, people):
    """Each set weighs the same, and so does each size of team within it.

    Its z is in deviations of the real impostors alone, as simulated ones are too easy.
    """
    blank, rng = Regression(dict.fromkeys(terms, 0.0)), np.random.default_rng(0)
    inputs, genuine, shares, real = [], [], [], []
    for trial in trials:
        kept = Calibration(least=LEAST).is_enough(trial.inputs) & np.isfinite(blank(trial.inputs))
        kept &= people(trial.probes)[:, None] & people(trial.enrolled)
        kept &= trial.genuine | (rng.random(kept.shape) < MOST_IMPOSTORS / kept.size)
        same = trial.genuine[kept]
        if same.any() and not same.all():
            others = sum(t.source == trial.source for t in trials)
            weight = (1 if trial.real else SIMULATED_WEIGHT) / others
            inputs.append({name: trial.inputs[name][kept] for name in blank.needs})
            genuine.append(same)
            real.append(np.full(len(same), trial.real))
            shares.append(weight * np.where(same, 1 / same.sum(), IMPOSTOR_ODDS / (~same).sum()))
    joined = {name: np.hstack([part[name] for part in inputs]) for name in blank.needs}
    genuine, shares, real = map(np.hstack, (genuine, shares, real))
    return blank.fitted(joined, genuine, shares, RIDGE).standardised(
        joined, shares * (real & ~genuine)
    )


def skew_of(regression, strangers):
    """The mean over the sets, from the far tail of their largest teams."""
    normal, skews = np.linspace(2.3, 3.5, 7), []
    for source in {trial.source for trial in strangers}:
        own = [t for t in strangers if t.source == source]
        largest = [t.inputs for t in own if t.size == max(trial.size for trial in own)]
        z = np.vstack([Calibration([regression], LEAST).z(inputs, {})[0] for inputs in largest])
        skews.append(np.polyfit(normal**2, np.nanquantile(z, ndtr(normal)) - normal, 1)[0])
    return max(0, np.mean(skews))


def ranked_best(trials, terms_of):
    """Conditional logistic regression on the members' searches among the largest frontal teams.

    It sets no threshold, so simulated sets weigh as much as real ones.
    """
    searches = []
    for trial in (t for t in trials if t.protocol == "frontal" and t.size > max(TEAMS)):
        terms, compared = terms_of(trial)
        found = (trial.genuine & compared).any(axis=1)
        searches.append((terms[found], terms[found][trial.genuine[found]]))

    def loss(weights):
        each = (np.mean(logsumexp(t @ weights, axis=1) - own @ weights) for t, own in searches)
        return sum(each) + RIDGE * weights @ weights

    start = np.ones(searches[0][0].shape[-1])
    return minimize(loss, start, bounds=len(start) * [(0, None)]).x


def ranking_of(calibration, trials):
    def terms_of(trial):
        z = calibration.z(trial.inputs, {})[0]
        evidence = evidence_of(trial.inputs, RANKED, np.isfinite(z))
        return np.dstack([np.nan_to_num(z, nan=-9), evidence]), np.isfinite(z)

    weights = ranked_best(trials, terms_of)
    return dict(zip(RANKED, (weights[1:] / weights[0]).tolist(), strict=True))


def embedding_of(trials):
    """Each expert's cosine is scaled by its spread, so that the ridge treats all alike."""
    names = [expert.name for expert in DEFAULT.first_stage]

    def cosines(trial):
        absent = np.zeros(trial.genuine.shape)
        return np.nan_to_num(np.dstack([trial.inputs.get(f"{n} cosine", absent) for n in names]))

    spreads = np.max([cosines(t).std(axis=1).mean(axis=0) for t in trials if t.real], axis=0)
    weights = ranked_best(trials, lambda trial: (cosines(trial) / spreads, True)) / spreads
    return dict(zip(names, (weights / weights.sum()).tolist(), strict=True))


def with_thresholds(calibration, strangers):
    """Moves its first regression until the worst set holds the rate, and gives it a margin."""
    first, *rest = calibration.regressions
    sets = [[t for t in strangers if t.source == s] for s in {t.source for t in strangers}]
    normal, few = -ndtri(DEFAULT_RATE), WITH_NETWORK if "TEX-DLIB" in first.needs else FEW_PEOPLE

    def moved(shift):
        trial = replace(
            calibration, regressions=[replace(first, mean=first.mean + shift * first.sigma), *rest]
        )
        bars = [
            np.nanquantile(
                np.vstack([trial.z(t.inputs, {})[0] for t in own if t.size == 1]), 1 - DEFAULT_RATE
            )
            + few / (own[0].enrolled.max() + 1) ** 0.5
            for own in sets
        ]
        margin = max(0.0, float(max(bars) - normal - calibration.skew * normal**2))
        return replace(trial, regressions=[replace(trial.regressions[0], margin=margin), *rest])

    def excess(shift):
        trial = moved(shift)
        return (
            max(
                np.mean([t.outcomes(trial, veto=False)[1].mean() for t in own if t.size > 2])
                for own in sets
            )
            - AIM
        )

    return moved(next(shift for shift in SHIFTS if excess(shift) <= 0))


def with_fine_skew(calibration, trials):
    """The least at which every simulated set holds the rate too, with each regression."""
    sets = {}
    for number, kind in enumerate(TERMS):
        for t in (t for t in trials[kind] if not t.real and t.size > 2):
            sets.setdefault((number, t.source), []).append(t)

    def holds(skew, number, own):
        tried = replace(calibration, regressions=calibration.regressions[number:], fine_skew=skew)
        return np.mean([t.outcomes(tried)[1].mean() for t in own]) <= DEFAULT_RATE

    skew = 0.0
    for (number, _), own in sets.items():
        while not holds(skew, number, own):
            skew += SKEW_STEP
    return replace(calibration, fine_skew=skew)


def veto_of(regression, strangers):
    """The least at which no set's frontal strangers pass too often."""
    z = {}
    for trial in (t for t in strangers if t.protocol == "frontal"):
        z.setdefault(trial.source, []).append(
            regression(trial.inputs)[trial.inputs["view"] < FRONTAL]
        )
    bar = max(np.quantile(np.hstack(own), 1 - VETO_AIM) for own in z.values())
    return float(bar + ndtri(VETO_RATE))


def fit(trials, people=np.isfinite):
    """`people` says whose scans may be used. Covered faces only check the result."""
    trials = {k: [t for t in own if "covered" not in t.protocol] for k, own in trials.items()}
    regressions = {kind: regression(TERMS[kind], trials[kind], people) for kind in TERMS}
    everyone = {
        kind: [t.of_probes(people(t.probes) & ~t.genuine.any(axis=1)) for t in trials[kind]]
        for kind in TERMS
    }
    strangers = {kind: [t for t in everyone[kind] if t.real] for kind in TERMS}
    sizes = {t.source: t.probes.max() + 1 for t in trials["shape"] if t.real}
    skew = float(np.mean([skew_of(regressions[kind], strangers[kind]) for kind in TERMS]))
    calibration = Calibration([], LEAST, int(sum(map(pairs_among, sizes.values()))), skew)
    for kind in reversed(TERMS):  # each falls back on those after it
        calibration = replace(
            calibration, regressions=[regressions[kind], *calibration.regressions]
        )
        calibration = with_thresholds(calibration, strangers[kind])
    veto = veto_of(calibration.regressions[-1], strangers["shape"])
    searches = [t.of_probes(people(t.probes)) for kind in TERMS for t in trials[kind]]
    ranking, embedding = ranking_of(calibration, searches), embedding_of(searches)
    precision = max(float(np.median(t.inputs["precision"])) for t in strangers["shape"])
    fitted = replace(calibration, veto=veto, ranking=ranking, embedding=embedding)
    return with_fine_skew(replace(fitted, precision=precision), everyone)


def outcomes(calibration, trials, scored):
    """`scored` gives the searches of a trial that count."""
    return {
        (kind, trial.source, trial.protocol, trial.size): trial.of_probes(scored(trial)).outcomes(
            replace(calibration, regressions=calibration.regressions[number:])
        )
        for number, kind in enumerate(TERMS)
        for trial in trials[kind]
        if scored(trial).any()
    }


def show(title, folds):
    print(f"\n{title}. Members named (and strangers named) in per cent, by the size of the team")
    lines = {}
    for key in dict.fromkeys(key for fold in folds for key in fold):
        members, strangers = (
            np.hstack(o) for o in zip(*(f[key] for f in folds if key in f), strict=True)
        )
        cell = f"{key[3]}: {100 * members.mean():.0f} ({100 * strangers.mean():.2f})"
        lines.setdefault(key[:3], []).append(cell.ljust(15))
    for (kind, source, protocol), cells in sorted(lines.items(), key=lambda line: line[0][:2]):
        print(f"  {kind:9}{source:22}{protocol:13}", *cells, flush=True)


def main(real, simulated, out):
    with tempfile.TemporaryDirectory() as demo:
        write_dataset(demo, people=30, seed=5)
        sets = [(m, f"{m.parent.name}/{m.stem}", m in real) for m in (*real, *simulated)]
        sets.append((demo, "demo", False))
        found = list(in_threads(lambda given: trials_of(*given), sets, -1))
    trials = {kind: [trial for one in found for trial in one[kind]] for kind in TERMS}

    folds = [
        outcomes(
            fit(trials, lambda p, k=k: p % FOLDS != k), trials, lambda t, k=k: t.probes % FOLDS == k
        )
        for k in range(FOLDS)
    ]
    show("Fitted without the probe's third of the people", folds)
    folds = []
    for _, left_out, _ in sets[: len(real) * (len(real) > 2)]:
        rest = {kind: [t for t in trials[kind] if t.source != left_out] for kind in TERMS}
        folds.append(
            outcomes(fit(rest), trials, lambda t, s=left_out: np.full(len(t.probes), t.source == s))
        )
    show("Fitted without the set", folds)

    calibration = fit(trials)
    rounded = json.loads(json.dumps(asdict(calibration)), parse_float=lambda x: round(float(x), 3))
    out.write_text(json.dumps(rounded, indent=1) + "\n")
    print(f"\nWritten to {out}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", nargs="+", type=Path)
    parser.add_argument("--simulated", nargs="*", type=Path, default=[])
    parser.add_argument("--out", type=Path, default=CALIBRATION_FILE)
    main(**vars(parser.parse_args()))
