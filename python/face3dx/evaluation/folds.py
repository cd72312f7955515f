"""Running splits: one by streaming its probes, or many over scans that are registered once."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import compress, count

import numpy as np

from face3dx.arrays import Array
from face3dx.batches import Failure
from face3dx.errors import InputError
from face3dx.evaluation.protocols import Split
from face3dx.evaluation.trial import Trial
from face3dx.experts import Expert, PartialCorrelation, Vectors
from face3dx.fusion import ScoreRange
from face3dx.fusion.calibration import lowest_rate
from face3dx.matching import Matcher, Matches, Model, Template, Templates
from face3dx.matching.template import extract_each
from face3dx.presets import Preset
from face3dx.scans import Dataset
from face3dx.threads import batches, one_blas_thread

BATCH = 96  # probes whose templates are held at a time


def stream(
    split: Split, data: Dataset, preset: Preset, model: Model | None, n_jobs: int | None
) -> Trial:
    """No probe is kept beyond its distances."""
    gallery = Templates.of(
        data.scans[split.gallery].files, preset, model.average if model else None, n_jobs
    )
    names = sorted(set(data.subjects[split.gallery[gallery.usable]]))
    model = model or Model(preset, gallery.average, subjects=names)
    left_out = [f"Left out of the gallery: {failure}" for failure in gallery.failures]
    probes = extract_each(
        data.scans[split.probes].files, preset.experts, model.average, "Matching", n_jobs
    )
    matcher = Matcher(replace(model, notes=[*model.notes, *left_out]), n_jobs)
    return _run(
        split, data.subjects, matcher, gallery.results(range(len(split.gallery))), probes, {}
    )


class Folds:
    """Each fold learns from its own gallery what `model` lacks, unless that holds a probe."""

    def __init__(
        self, templates: Templates, subjects: Array, model: Model, n_jobs: int | None
    ) -> None:
        self._templates, self._subjects, self._matcher = templates, subjects, Matcher(model, n_jobs)
        # Experts that are the same in every fold, and their distances from all scans to some.
        self._columns: dict[Expert, dict[int, Array]] = {
            expert: {} for expert in model.experts if not isinstance(expert, PartialCorrelation)
        }

    def run(self, split: Split) -> Trial:
        gallery, model = split.gallery[self._templates.usable[split.gallery]], self._matcher.model
        if not len(gallery):
            raise InputError(f"no gallery scan of {split.name} can be used")
        with one_blas_thread():
            known = {expert.name: self._distances(expert, gallery) for expert in self._columns}
        if not split.overlaps:
            labels = np.unique(self._subjects[gallery], return_inverse=True)[1]
            ranges = {
                name: ScoreRange.of(values[gallery], labels) for name, values in known.items()
            }
            fitted = {name: model.fitted.get(name, []) for name in known}
            model = replace(model, fitted=fitted, ranges=ranges | dict(model.ranges))
        enrolled, probes = map(self._templates.results, (split.gallery, split.probes))
        known = {name: values[split.probes] for name, values in known.items()}
        return _run(
            split, self._subjects, replace(self._matcher, model=model), enrolled, probes, known
        )

    def _distances(self, expert: Expert, gallery: Array) -> Array:
        """From every scan to the gallery's."""
        columns, steps = self._columns[expert], self._matcher.model.fitted.get(expert.name, [])

        def vectors(scans: Iterable[int]) -> Vectors:
            return expert.vectors(
                (t.descriptions.get(expert.name) for t in self._templates[scans]), steps
            )

        if missing := [scan for scan in gallery if scan not in columns]:
            enrolled, everyone = vectors(missing), batches(range(len(self._subjects)), 256)
            blocks = [
                expert.distances(vectors(scans), enrolled, self._matcher.n_jobs)
                for scans in everyone
            ]
            columns.update(zip(missing, np.concatenate(blocks).T, strict=True))
        return np.array([columns[scan] for scan in gallery]).T


def _run(
    split: Split,
    subjects: Array,
    matcher: Matcher,
    gallery: list[Template | Failure],
    probes: Iterable[Template | Failure],
    known: Mapping[str, Array],
) -> Trial:
    """Enrol the gallery, and search it for each probe: as it is, and as a stranger."""
    errors = {}

    def checked(scan: int, result: Template | Failure) -> Template:
        if isinstance(result, Failure):
            errors[scan] = result.message
        return replace(result or Template())

    usable = np.array(list(map(bool, gallery)))
    templates = list(compress(map(checked, split.gallery.tolist(), gallery, strict=True), usable))
    names, labels = np.unique(subjects[split.gallery[usable]], return_inverse=True)
    label_of = {name: label for label, name in enumerate(names)}
    own = np.array([label_of.get(name, -1) for name in subjects[split.probes]])
    allowed = (
        np.ones((len(own), len(labels)), bool) if split.pairs is None else split.pairs[:, usable]
    )
    members, strangers, order = [], [], []
    with one_blas_thread():
        matcher = matcher if split.overlaps else matcher.fit(templates, labels)
        enrolled = matcher.enrol(templates, labels)
        each = map(checked, split.probes.tolist(), probes, strict=True)
        for first, batch in zip(count(0, BATCH), batches(each, BATCH)):
            rows = np.arange(first, first + len(batch))
            found = matcher.match(
                batch, enrolled, allowed[rows], known={n: v[rows] for n, v in known.items()}
            )
            for label in np.unique(own[rows]).tolist():
                some = np.flatnonzero(own[rows] == label)
                measures = {name: values[some] for name, values in found.measures.items()}
                again = partial(
                    matcher.match, [batch[i] for i in some], enrolled, without=label, known=measures
                )
                # Where the probe is enrolled too, it must not be in its own cohort.
                members.append(
                    Matches.joined([again(allowed[rows[some]])])
                    if split.overlaps
                    else Matches.joined([found], some)
                )
                strangers.append(
                    replace(again(allowed[rows[some]] & (labels != label)), experts={}, measures={})
                )
                order += rows[some].tolist()
        lowest = lowest_rate(matcher.calibration(enrolled).pairs)
    sizes = {name: int(np.prod(v.rows.shape[1:])) for name, v in enrolled.vectors.items()}
    model = replace(matcher.model, fitted={})  # large, and the distances are all that is needed
    matches, as_strangers = (Matches.joined(p, np.argsort(order)) for p in (members, strangers))
    return Trial(split, subjects, usable, model, matches, as_strangers, lowest, errors, sizes)
