"""Learning a model from labelled scans, and calibrating it by cross-validation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.batches import as_subjects
from face3dx.fusion import Calibration
from face3dx.fusion.calibration import Impostors, Inputs, Regression, inputs_of, pairs_among
from face3dx.matching.enrolled import keys_of, turns_of
from face3dx.matching.matcher import Matcher
from face3dx.matching.model import MOST_CALIBRATED, Model
from face3dx.matching.template import FaceLike, Template, Templates
from face3dx.presets import Preset, as_preset
from face3dx.scans import as_sources
from face3dx.threads import one_blas_thread

MOST_SCANS = 4  # of each person, to calibrate on
TEAMS = (1, 3, 10, MOST_CALIBRATED)  # sizes of the galleries that a regression is fitted to
IMPOSTOR_ODDS = 10  # the weight of all impostor pairs against all genuine ones
PRIOR_PEOPLE = 3.0  # the shipped weights' ridge, where the genuine pairs of one person weigh 1


def train(
    scans: Iterable[FaceLike],
    subjects: Iterable[Any],
    preset: str | Preset = "default",
    n_jobs: int | None = -1,
) -> Model:
    """Learn a preset's features, and calibrate its score, on your own people and sensor.

    Parameters
    ----------
    scans : list of Scan, Face or path
        One that fails is logged, left out, and named in the model's notes.
    subjects : list of str or int
        Whose each scan is. Several scans of each teach the most.
    preset : str or Preset
        One of `PRESETS`, or your own.
    n_jobs : int
        Threads; -1 is every core.

    Returns
    -------
    Model
    """
    sources, preset = as_sources(scans), as_preset(preset)
    names = as_subjects(subjects, len(sources))
    return trained(preset, Templates.of(sources, preset, None, n_jobs), names, n_jobs)


def trained(preset: Preset, extracted: Templates, subjects: Array, n_jobs: int | None) -> Model:
    names, labels = np.unique(subjects[extracted.usable], return_inverse=True)
    notes = [f"Left out of training: {message}" for message in extracted.failures]
    blank = Matcher(
        Model(preset, extracted.average, subjects=sorted(map(str, names)), notes=notes), n_jobs
    )
    templates = extracted[np.flatnonzero(extracted.usable)]
    with one_blas_thread():
        model = blank.fit(templates, labels).model
        if len(names) < 4:
            return model
        sensors = np.quantile([template.sensor for template in templates], (0.05, 0.95), axis=0)
        return replace(model, calibration=_calibrated(blank, templates, labels), sensors=sensors)


def examples(
    matcher: Matcher,
    probes: Sequence[Template],
    gallery: Sequence[Template],
    teams: Iterable[Array],
) -> Iterator[tuple[Array, Inputs]]:
    """The inputs for each team of one scan a person, had only that team been enrolled."""
    known = matcher.match(
        probes, matcher.enrol(gallery, np.arange(len(gallery))), exhaustive=True
    ).measures
    for team in teams:
        theirs = {name: values[:, team] for name, values in known.items()}
        enrolled = matcher.enrol([gallery[scan] for scan in team], np.arange(len(team)))
        found = matcher.match(probes, enrolled, exhaustive=True, known=theirs).measures
        yield team, inputs_of(found, matcher.model.preset.weights)


def _calibrated(blank: Matcher, templates: Sequence[Template], labels: Array) -> Calibration:
    """Each half of the people are probes for what was learned from the other half."""
    keys = keys_of(template.digest for template in templates)
    turns, prior = turns_of(keys, labels), blank.model.preset.calibration
    gallery = np.lexsort([keys, turns])[: min(labels.max() + 1, MOST_CALIBRATED)]
    people, everyone = len(gallery), np.arange(len(gallery))
    halves = [
        np.flatnonzero(np.isin(labels, labels[gallery[half::2]]) & (turns < MOST_SCANS))
        for half in (0, 1)
    ]
    sizes = TEAMS if prior.regressions else TEAMS[-1:]
    teams = [team for size in sizes for team in np.array_split(everyone, -(-people // size))]
    parts, same = [], []

    def copies(scans: Array) -> list[Template]:
        return [replace(templates[scan]) for scan in scans.tolist()]

    for probes, others in (halves, halves[::-1]):
        matcher = blank.fit(copies(others), labels[others])
        for team, inputs in examples(matcher, copies(probes), copies(gallery), teams):
            pairs = probes[:, None] != gallery[team]
            parts.append({name: values[pairs] for name, values in inputs.items()})
            same.append((labels[probes, None] == labels[gallery[team]])[pairs])
    inputs = {n: np.concatenate([part[n] for part in parts]) for n in parts[0] if n in parts[-1]}
    genuine, unknown = np.concatenate(same), prior.unknown(blank.model.preset.weights)
    kept = prior.is_enough(inputs)
    return replace(
        prior,
        regressions=[_refitted(r, inputs, genuine, kept, people) for r in prior.regressions],
        pairs=prior.pairs + pairs_among(people),
        impostors=Impostors.of({n: inputs[n][~genuine] for n in unknown if n in inputs}, people)
        if unknown
        else None,
    )


def _refitted(
    prior: Regression, inputs: Inputs, genuine: Array, kept: Array, people: int
) -> Regression:
    """Its impostors score as they did, or lower: so few people cannot show that more is safe."""
    if not prior.needs <= inputs.keys():
        return prior
    kept = kept & np.isfinite(before := prior(inputs))
    inputs = {name: values[kept] for name, values in inputs.items()}
    genuine, before = genuine[kept], before[kept]
    if genuine.sum() < people * len(TEAMS) / 2 or genuine.all():
        return prior
    shares = people * np.where(genuine, 1 / genuine.sum(), IMPOSTOR_ODDS / (~genuine).sum())
    fitted = prior.fitted(inputs, genuine, shares, PRIOR_PEOPLE)
    sigma = fitted.sigma / min(float(before[~genuine].std()), 1)
    return replace(
        fitted, mean=fitted.mean - min(float(before[~genuine].mean()), 0) * sigma, sigma=sigma
    )
