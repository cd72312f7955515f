"""Closed-set identification, as a scikit-learn classifier of scans."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from face3dx.arrays import Array
from face3dx.batches import as_subjects
from face3dx.errors import Face3dxError
from face3dx.files import PathLike
from face3dx.fusion import nearest_class
from face3dx.matching import FaceLike, Matcher, Matches, Model, Template, Templates, as_model
from face3dx.matching.template import extract_each
from face3dx.presets import Preset, as_preset
from face3dx.scans import as_sources
from face3dx.threads import batches, one_blas_thread

BATCH = 48  # probes whose descriptions are held at a time


class UnfittedError(Face3dxError, NotFittedError):
    pass


class Recognizer(ClassifierMixin, BaseEstimator):
    """Names the nearest enrolled subject for each probe, even for a stranger.

    A scan that cannot be read or has no face is logged, and the rest go on.

    Parameters
    ----------
    preset : str or Preset
        One of `PRESETS`. With a `model`, that model's is used.
    model : Model or path, optional
        Whatever is not in it is learned from the gallery.
    n_jobs : int
        Threads; -1 is every core.

    Attributes
    ----------
    classes_ : array
        The enrolled subjects, sorted.
    failures_ : list of str
        Why each scan that `fit` left out failed.
    """

    def __init__(
        self,
        preset: str | Preset = "default",
        model: Model | PathLike | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.preset = preset
        self.model = model
        self.n_jobs = n_jobs

    def fit(self, scans: Iterable[FaceLike], subjects: Iterable[Any]) -> Self:
        """Enrol a gallery.

        Parameters
        ----------
        scans : list of Scan, Face or path
            Each shows one face, or the nearest is taken.
        subjects : list of str or int
            Whose each scan is.

        Returns
        -------
        self
        """
        given, sources = as_model(self.model), as_sources(scans)
        names = as_subjects(subjects, len(sources))
        preset = given.preset if given else as_preset(self.preset)
        extracted = Templates.of(sources, preset, given.average if given else None, self.n_jobs)
        classes, labels = np.unique(names[extracted.usable], return_inverse=True)
        self.classes_ = classes.astype(
            subjects.dtype if isinstance(subjects, np.ndarray) else names.dtype
        )
        self.failures_ = extracted.failures
        model = given or Model(preset, extracted.average, subjects=list(map(str, classes)))
        templates = extracted[np.flatnonzero(extracted.usable)]
        with one_blas_thread():
            self.matcher_ = Matcher(model, self.n_jobs).fit(templates, labels)
            self.gallery_ = self.matcher_.enrol(templates, labels)
        return self

    def match(self, probes: Iterable[FaceLike]) -> Matches:
        """Compare probes with the gallery.

        Parameters
        ----------
        probes : list of Scan, Face or path
            One scan for each probe.

        Returns
        -------
        Matches
            The `fused` distances, the calibrated `scores`, and each of the `experts`' distances.
        """
        parts = (self.matcher_.match(batch, self.gallery_) for batch in self._batches(probes))
        return Matches.joined([replace(part, measures={}) for part in parts])

    def decision_function(self, probes: Iterable[FaceLike]) -> Array:
        """Score probes against each subject.

        Parameters
        ----------
        probes : list of Scan, Face or path
            One scan for each probe.

        Returns
        -------
        (probes, classes_) array
            Higher is more alike, and a failed probe gets -inf.
        """
        return -self.match(probes).fused

    def predict(self, probes: Iterable[FaceLike]) -> Array:
        """Name the nearest subject.

        Parameters
        ----------
        probes : list of Scan, Face or path
            One scan for each probe.

        Returns
        -------
        (probes,) array
            None for a failed probe or a tie.
        """
        nearest = nearest_class(self.match(probes).fused)
        if (nearest >= 0).all():
            return self.classes_[nearest]
        return np.array([*self.classes_.tolist(), None], dtype=object)[nearest]

    def score(self, probes: Iterable[FaceLike], subjects: Iterable[Any]) -> float:
        """Measure rank-1, in which a failed probe and a tie count as wrong.

        Parameters
        ----------
        probes : list of Scan, Face or path
            One scan for each probe.
        subjects : list of str or int
            Whose each probe is.

        Returns
        -------
        float
            From 0 to 1.
        """
        sources = as_sources(probes)
        return float(np.mean(as_subjects(subjects, len(sources)) == self.predict(sources)))

    def transform(self, probes: Iterable[FaceLike]) -> dict[str, Array]:
        """Extract each expert's templates.

        Parameters
        ----------
        probes : list of Scan, Face or path
            One scan for each probe.

        Returns
        -------
        dict of arrays
            By expert, with a row for each probe. The row is NaN where there is none.
        """
        parts = [self.matcher_.vectors(batch) for batch in self._batches(probes)]
        shapes = {
            e.name: self.gallery_.vectors[e.name].rows.shape for e in self.matcher_.model.experts
        }
        return {
            name: np.concatenate([part[name].padded(shape[1:]) for part in parts])
            for name, shape in shapes.items()
            if shape[0]
        }

    def _batches(self, probes: Iterable[FaceLike]) -> Iterator[list[Template]]:
        """At least one."""
        if not hasattr(self, "matcher_"):
            raise UnfittedError("call fit with the gallery first")
        model = self.matcher_.model
        results = extract_each(
            as_sources(probes), model.preset.experts, model.average, "Matching", self.n_jobs
        )
        with one_blas_thread():
            templates = (result or Template() for result in results)
            yield list(islice(templates, BATCH))
            yield from batches(templates, BATCH)
