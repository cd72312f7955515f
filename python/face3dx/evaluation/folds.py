"""Running splits: one by streaming its probes, or many over scans that are registered once."""

from dataclasses import replace

import numpy as np

from face3dx.arrays import Array
from face3dx.errors import InputError
from face3dx.evaluation.protocols import Split
from face3dx.evaluation.trial import Trial, candidates_of
from face3dx.experts import Expert, Templates
from face3dx.fusion import ScoreRange
from face3dx.recognition import Matches, Model, Preset, Recognizer
from face3dx.recognition.descriptions import Described
from face3dx.recognition.matching import match
from face3dx.recognition.training import learn
from face3dx.scans import Dataset
from face3dx.threads import one_blas_thread

CHUNK = 256  # scans whose descriptions are held at a time


def stream(
    split: Split, data: Dataset, preset: Preset, model: Model | None, n_jobs: int | None
) -> Trial:
    """No probe is kept beyond its distances."""
    gallery = data[split.gallery]
    recognizer = Recognizer(preset, model, n_jobs).fit(gallery.scans, gallery.subjects)
    left_out = [f"Left out of the gallery: {failure}" for failure in recognizer.failures_]
    return Trial(
        split,
        data.subjects,
        recognizer.enrolled_,
        replace(recognizer.model_, notes=[*recognizer.model_.notes, *left_out]),
        recognizer.match(data.scans[split.probes]),
        {name: _size(templates) for name, templates in recognizer.templates_.items()},
    )


class Folds:
    """Each fold learns from its own gallery what `model` lacks, unless that holds a probe."""

    def __init__(
        self, described: Described, subjects: Array, model: Model, n_jobs: int | None
    ) -> None:
        self._described, self._subjects = described, subjects
        self._model, self._n_jobs = model, n_jobs
        # Experts that are the same in every fold, and their distances from all scans to some.
        self._fixed = {
            expert.name: model.fitted.get(expert.name, [])
            for expert in model.preset.first_stage
            if expert.name in model.fitted or not expert.learned_steps
        }
        self._columns: dict[str, dict[int, Array]] = {name: {} for name in self._fixed}
        self._sizes: dict[str, int] = {}

    def run(self, split: Split) -> Trial:
        enrolled = self._described.usable[split.gallery]
        gallery = split.gallery[enrolled]
        if not len(gallery):
            raise InputError(f"no gallery scan of {split.name} can be used")
        labels = candidates_of(split, self._subjects, enrolled)
        with one_blas_thread():
            model = replace(self._model, fitted=self._fixed)
            if not np.isin(split.probes, gallery).any():
                model = self._learn(model, gallery)
            distances = {
                expert.name: self._distances(expert, model, gallery) for expert in model.experts
            }
            surfaces = {
                e: e.templates(self._described.of(e, gallery)) for e in model.preset.pairwise
            }
            parts = []
            for first in range(0, len(split.probes), CHUNK):
                rows = slice(first, first + CHUNK)
                probes = split.probes[rows]
                parts.append(
                    match(
                        model,
                        {name: values[probes] for name, values in distances.items()},
                        {
                            e: (list(self._described.of(e, probes)), own)
                            for e, own in surfaces.items()
                        },
                        labels,
                        [self._described.errors[scan] for scan in probes],
                        self._n_jobs,
                        None if split.pairs is None else split.pairs[rows][:, enrolled],
                    )
                )
        model = replace(model, fitted={})  # large, and the distances are all that is needed
        return Trial(
            split, self._subjects, enrolled, model, Matches.joined(parts), dict(self._sizes)
        )

    def _learn(self, model: Model, gallery: Array) -> Model:
        ranges = {
            expert.name: ScoreRange.of(
                self._distances(expert, model, gallery)[gallery],
                np.unique(self._subjects[gallery], return_inverse=True)[1],
            )
            for expert in model.experts
            if expert.name not in model.ranges
        }
        model = replace(model, ranges=ranges | dict(model.ranges))
        return learn(model, self._described, gallery, self._subjects, self._n_jobs)

    def _distances(self, expert: Expert, model: Model, gallery: Array) -> Array:
        """From every scan to the gallery's."""
        columns = self._columns.get(expert.name, {})
        if missing := [scan for scan in gallery if scan not in columns]:
            fitted = model.fitted[expert.name]
            enrolled = expert.templates(self._described.of(expert, missing), fitted)
            self._sizes[expert.name] = _size(enrolled)
            everyone = np.arange(len(self._subjects))
            blocks = [
                expert.distances(
                    expert.templates(
                        self._described.of(expert, everyone[first : first + CHUNK]), fitted
                    ),
                    enrolled,
                    self._n_jobs,
                )
                for first in everyone[::CHUNK]
            ]
            columns.update(zip(missing, np.concatenate(blocks).T, strict=True))
        return np.array([columns[scan] for scan in gallery]).T


def _size(templates: Templates) -> int:
    return int(np.prod(templates.rows.shape[1:]))
