"""The one matcher: it learns, extracts, shortlists, compares and scores for every caller."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import Cohort, PairwiseExpert, PartialCorrelation, Vectors
from face3dx.fusion import NORMALIZERS, Calibration, after_shortlist, class_distances, z_score
from face3dx.fusion.calibration import (
    Impostors,
    PairScores,
    cohort_shares,
    combined,
    inputs_of,
    vetoed,
)
from face3dx.matching.enrolled import Enrolled, among, compare_pairwise, keys_of
from face3dx.matching.learning import learn
from face3dx.matching.model import Model
from face3dx.matching.shortlist import shortlist
from face3dx.matching.template import FaceLike, Template, precision

T_NORM_COHORT = 24  # of the cohort's scans, that every probe is compared with in full


@dataclass(frozen=True, eq=False)
class Matches:
    """A row for each probe. NaN is a pair that was not compared, and infinity a failed probe.

    Attributes
    ----------
    fused : (probes, subjects) array
        The distances that rank them.
    by_scan : (probes, scans) array
        The same for each enrolled scan.
    joint, shape : (probes, subjects) arrays
        Calibrated scores: by all experts, and by shape alone for the veto.
    experts : dict of (probes, scans) arrays
        Each one's distances.
    measures : dict of arrays
        Those, with the pairs' qualities and the distances to the cohort.
    """

    fused: Array
    by_scan: Array
    joint: Array
    shape: Array
    experts: Mapping[str, Array]
    measures: Mapping[str, Array] = field(default_factory=dict)

    @cached_property
    def scores(self) -> Array:
        """What a decision rests on."""
        return vetoed(self.joint, self.shape)

    @classmethod
    def joined(cls, parts: Sequence[Matches], rows: Array | slice = slice(None)) -> Matches:
        """Without the measures."""
        arrays = [(p.fused, p.by_scan, p.joint, p.shape, *p.experts.values()) for p in parts]
        fused, by_scan, joint, shape, *experts = (
            np.concatenate(a)[rows] for a in zip(*arrays, strict=True)
        )
        return cls(fused, by_scan, joint, shape, dict(zip(parts[0].experts, experts, strict=True)))


@dataclass(frozen=True, eq=False)
class Matcher:
    model: Model
    n_jobs: int | None = 1

    def fit(self, templates: Sequence[Template], labels: Array) -> Matcher:
        """With whatever its model lacks, and these scans can teach it."""
        return replace(self, model=learn(self.model, templates, labels, self.n_jobs))

    def extract(self, face: FaceLike) -> Template:
        return Template.of(face, self.model.preset.experts, self.model.average)

    def vectors(
        self, templates: Sequence[Template], skip: Container[str] = ()
    ) -> dict[str, Vectors]:
        """What the first stage compares."""
        return {
            e.name: e.vectors(
                (t.descriptions.get(e.name) for t in templates), self.model.fitted.get(e.name, [])
            )
            for e in self.model.experts
            if e.name not in skip
        }

    def sketches(self, templates: Sequence[Template]) -> dict[str, Vectors]:
        return {
            e.name: Vectors.of((t.sketch(e) for t in templates), e.name)
            for e in self.model.preset.pairwise
        }

    def enrol(self, templates: Sequence[Template], labels: Array) -> Enrolled:
        """In memory. `labels` number the subjects from 0."""
        pairwise = [expert.name for expert in self.model.preset.pairwise]
        kept = [
            replace(t, descriptions={n: t.descriptions[n] for n in pairwise if n in t.descriptions})
            for t in templates
        ]
        enrolled = Enrolled(kept.__getitem__)
        keys, sensors = keys_of(t.digest for t in kept), np.array([t.sensor for t in kept])
        enrolled.extend(labels, keys, sensors, self.vectors(templates) | self.sketches(kept))
        return enrolled

    def match(
        self,
        probes: Sequence[Template],
        enrolled: Enrolled,
        allowed: Array | bool = True,
        *,
        exhaustive: bool = False,
        without: int = -1,
        known: Mapping[str, Array] = {},
    ) -> Matches:
        """Against the scans that are `allowed`, with the subject `without` left out of the cohort.

        Measures that are `known` from an earlier call are used again.
        """
        model, preset, cohort = self.model, self.model.preset, enrolled.cohort(without)
        listed = np.broadcast_to(allowed, (len(probes), len(enrolled)))
        measures = self._first_stage(probes, enrolled, cohort, known)
        distances = {e.name: np.where(listed, measures[e.name], np.nan) for e in model.experts}
        fused, by_scan = self._fuse(distances, enrolled.labels, listed)
        if preset.pairwise and preset.shortlist and not exhaustive:
            listed = listed & shortlist(model, fused, by_scan, probes, enrolled)

        wanted = listed | np.isin(np.arange(len(enrolled)), cohort.scans[:T_NORM_COHORT])
        for expert in preset.pairwise:
            measures |= self._second_stage(expert, probes, enrolled, wanted, measures)
            distances |= {name: np.where(listed, measures[name], np.nan) for name in expert.weights}
        of_scans = PairScores(*np.where(listed, self.score(measures, enrolled, cohort), np.nan))
        joint, shape = combined(np.array(of_scans), precision(enrolled.sensors), enrolled.labels)

        if isinstance(preset.fusion, Calibration):
            fused, by_scan = (
                after_shortlist(-joint, fused),
                after_shortlist(-of_scans.joint, by_scan),
            )
        elif preset.pairwise:
            second = self._fuse(distances, enrolled.labels, listed)
            fused, by_scan = map(after_shortlist, second, (fused, by_scan), strict=True)
        return Matches(fused, by_scan, joint, shape, distances, measures)

    def score(
        self, measures: Mapping[str, Array], enrolled: Enrolled, cohort: Cohort
    ) -> PairScores:
        """Of (probes, scans); NaN if no probe met that scan."""
        preset, scores = self.model.preset, np.full((2, *measures["alone"].shape), np.nan)
        kept = np.full(len(enrolled), not preset.pairwise)
        for name in (name for expert in preset.pairwise for name in expert.weights):
            kept |= np.isfinite(measures[name]).any(axis=0)
        kept[first := cohort.scans[:T_NORM_COHORT]] = True
        first = np.cumsum(kept)[first] - 1
        shares = cohort_shares(first, enrolled.labels[kept], enrolled.sensors[kept])
        inputs = inputs_of({n: values[:, kept] for n, values in measures.items()}, preset.weights)
        scores[..., kept] = self.calibration(enrolled)(inputs, preset.weights, first, shares)
        return PairScores(*scores)

    def calibration(self, enrolled: Enrolled) -> Calibration:
        """Unknown experts are calibrated on the gallery's people, if a model had fewer."""
        calibration, people = self.model.calibration_for(enrolled.sensors, enrolled.people)
        cohort = enrolled.cohort()
        if people:
            if Impostors not in cohort.computed:
                cohort.computed[Impostors] = self._impostors(enrolled, cohort.scans[:people])
            return replace(calibration, impostors=cohort.computed[Impostors])
        return calibration

    def _first_stage(
        self,
        probes: Sequence[Template],
        enrolled: Enrolled,
        cohort: Cohort,
        known: Mapping[str, Array],
    ) -> dict[str, Array]:
        experts = self.model.experts
        stale = [e.name for e in experts if isinstance(e, PartialCorrelation)]  # by another cohort
        measures = {name: values for name, values in known.items() if name not in stale}
        vectors = self.vectors(probes, skip=measures)
        for e in (expert for expert in experts if expert.name in vectors):
            measures |= e.compare(vectors[e.name], enrolled.vectors[e.name], cohort, self.n_jobs)
        people = len(np.unique(enrolled.labels[cohort.scans]))
        theirs = np.reshape([precision(probe.sensor) for probe in probes], (-1, 1))
        finer = np.log(np.maximum(theirs, precision(enrolled.sensors)), dtype=np.float32)
        return measures | {"alone": np.full_like(finer, max(people, 1) ** -0.5), "precision": finer}

    def _second_stage(
        self,
        expert: PairwiseExpert,
        probes: Sequence[Template],
        enrolled: Enrolled,
        wanted: Array,
        known: Mapping[str, Array],
    ) -> dict[str, Array]:
        done = wanted & np.isfinite(known.get(next(iter(expert.weights)), np.nan))
        learned = self.model.learned.get(expert.name, {})
        found = compare_pairwise(
            expert, probes, enrolled.template, wanted & ~done, learned, self.n_jobs
        )
        return {name: np.where(done, known.get(name, new), new) for name, new in found.items()}

    def _fuse(
        self, distances: Mapping[str, Array], labels: Array, listed: Array
    ) -> tuple[Array, Array]:
        """By the preset's rule, for each subject and for each scan; infinity if not `listed`."""
        weights, rule = self.model.preset.weights, self.model.preset.rule
        valid = {name: values for name, values in distances.items() if weights[name]}
        if not valid:
            return np.full((len(listed), labels.max() + 1), np.inf), np.full(listed.shape, np.inf)
        scaled, shares = normalized(self.model, valid), [weights[name] for name in valid]
        subjects = class_distances(np.where(listed, 0, np.inf), labels)
        by_scan = np.where(listed, rule(scaled, None, shares), np.inf)
        return rule(scaled, labels, shares) + subjects, by_scan

    def _impostors(self, enrolled: Enrolled, scans: Array) -> Impostors:
        model, distances = self.model, {}
        unknown = model.preset.calibration.unknown(model.preset.weights)
        for expert in (e for e in model.experts if e.name in unknown):
            vectors = enrolled.vectors[expert.name][scans]
            distances[expert.name] = expert.distances(vectors, vectors, self.n_jobs)
        for e in (expert for expert in model.preset.pairwise if expert.weights.keys() & unknown):
            templates = list(map(enrolled.template, scans))
            distances |= among(e, templates, model.learned.get(e.name, {}), self.n_jobs)
        return Impostors.among({n: distances[n] for n in unknown if n in distances}, len(scans))


def normalized(model: Model, distances: Mapping[str, Array]) -> Array:
    """(experts, probes, gallery). With no training range, only the z score is possible."""
    normalize = NORMALIZERS[model.preset.normalizer]
    return np.array(
        [
            normalize(values, model.ranges[name]) if name in model.ranges else z_score(values)
            for name, values in distances.items()
        ]
    )
