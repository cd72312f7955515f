"""The gallery's public face."""

from __future__ import annotations  # so that `inspect.signature` needs no import of `tracking`

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from face3dx.batches import Failure, as_subjects
from face3dx.errors import Face3dxError, InputError, MissingExpertError, log
from face3dx.files import PathLike
from face3dx.fusion.calibration import lowest_rate, pairs_among
from face3dx.gallery import enrolment, rebuilding
from face3dx.gallery.batch import enrol_batch
from face3dx.gallery.enrolment import Applicant, EnrolledScan, Enrolment
from face3dx.gallery.models import fingerprint, remove_from_model, stored_model
from face3dx.gallery.names import Names, as_name
from face3dx.gallery.records import sensors_of
from face3dx.gallery.search import nobody_enrolled, search
from face3dx.gallery.view import View
from face3dx.matching import Matcher, Model, Result, as_model
from face3dx.matching.decisions import Probe, as_frames, frames_of
from face3dx.matching.migration import FEATURES
from face3dx.matching.model import MOST_CALIBRATED
from face3dx.rates import DEFAULT_RATE, as_rate
from face3dx.registration import Face, Quality
from face3dx.scans import ScanLike, as_sources
from face3dx.storage import copies
from face3dx.storage.database import is_unmade, transaction
from face3dx.storage.store import Store
from face3dx.threads import one_blas_thread

if TYPE_CHECKING:
    from face3dx.tracking import Watcher
    from face3dx.tracking.fusing import Recording


class Gallery:
    """Enrolled people in one SQLite file, which threads and processes may share.

    The file is made by the first enrolment, or at once if a `model` or a `false_match_rate` is
    given. It keeps both, so neither is needed again.

    Parameters
    ----------
    path : path
        The gallery's file.
    model : Model or path, optional
        From `train`. One other than the file's own is an error.
    false_match_rate : float, optional
        How often one decision may name a stranger. By default the file's, or 0.01.
    n_jobs : int
        Threads; -1 is every core.
    """

    def __init__(
        self,
        path: PathLike,
        model: Model | PathLike | None = None,
        false_match_rate: float | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.path, self.n_jobs = as_path(path), n_jobs
        model = as_model(model)
        self._given, self._lock = model, threading.RLock()
        self._view: View | None = None
        rate = None if false_match_rate is None else as_rate(false_match_rate)
        if model is None and rate is None:  # the file is left alone, so that it can be restored
            return
        with self._opened(write=is_unmade(self.path)) as store:
            if model and (
                store.setting("model") is None
                or fingerprint(stored_model(store, model)) != fingerprint(model)
            ):
                raise InputError(
                    "was made with another model. Open it with none, or change to this one with"
                    " `face3dx rebuild GALLERY --model FILE` or `Gallery(path).rebuild(model)`."
                ).about(self.path)
        if rate is not None:
            self.false_match_rate = rate

    def __getstate__(self) -> dict[str, Any]:
        """For a worker process, which opens the same file."""
        return vars(self) | {"_lock": None, "_view": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop what is held in memory. The file is open only during a call."""
        self._view = None

    @property
    def false_match_rate(self) -> float:
        """How often one decision may name a stranger. Setting it changes the file."""
        if is_unmade(self.path):
            return DEFAULT_RATE
        with self._opened() as store:
            return store.rate()

    @false_match_rate.setter
    def false_match_rate(self, rate: float) -> None:
        if as_rate(rate) != self.false_match_rate:
            with self._opened(write=True) as store:
                store.set(false_match_rate=as_rate(rate))

    @property
    def lowest_rate(self) -> float:
        """The lowest false-match rate that the calibration's people and the enrolled support."""
        if is_unmade(self.path):
            return lowest_rate(self._model().calibration_for(sensors_of([]), 0)[0].pairs)
        with self._opened() as store:
            rows = store.rows(codes=False)
            people = len({row.subject for row in rows})
            try:
                model = stored_model(store, self._given)
            except MissingExpertError:  # which no shipped calibration knows
                people = min(max(people, store.setting("model_people")), MOST_CALIBRATED)
                return lowest_rate(pairs_among(people))
        return lowest_rate(model.calibration_for(sensors_of(rows), people)[0].pairs)

    @property
    def experts(self) -> list[str]:
        """The names of those that it compares faces by; none if it is due a rebuild."""
        if is_unmade(self.path):
            return list(self._model().preset.weights)
        with self._opened() as store:
            return store.setting("experts", [])

    def subjects(self) -> list[str]:
        """The enrolled names, sorted."""
        if is_unmade(self.path):
            return []
        with self._opened() as store:
            return store.subjects()

    def scans(self, subject: str | None = None) -> list[EnrolledScan]:
        """List the enrolled scans.

        Parameters
        ----------
        subject : str, optional
            Whose. By default, everyone's.

        Returns
        -------
        list of EnrolledScan
        """
        if is_unmade(self.path):
            return []
        with self._opened() as store:
            if subject is not None:
                subject = Names(store.subjects()).find(as_name(subject)) or ""
            listed, refused = store.details(subject), store.refusals()
            return [
                EnrolledScan(
                    scan,
                    name,
                    quality=Quality(**rest.pop("quality")),
                    refused=refused.get(scan),
                    **rest,
                )
                for scan, name, rest in listed
            ]

    def enroll(
        self, subject: str, scan: ScanLike | Face | Recording, force: bool = False
    ) -> Enrolment:
        """Add a scan of one person.

        Parameters
        ----------
        subject : str
            Their name, which may be new or enrolled already.
        scan : Scan, Face, path, or frames
            Several frames, or the path of a recording, are fused into one scan. A warning says if
            they miss a side of the face.
        force : bool
            Add it even if it is unlike the subject's other scans.

        Returns
        -------
        Enrolment

        Raises
        ------
        RefusedError
            If it is too poor, is covered, or is somebody else's.
        NoFaceError
            If no face is found.
        """
        subject, model = as_name(subject), self._model()
        from face3dx.tracking.fusing import as_one_scan

        source, advice = as_one_scan(scan)
        with one_blas_thread():
            applicant = Applicant.of(source, Matcher(model))
            done = self._admit(subject, applicant, model, force, learn=True)
        for line in advice:
            log.warning("%s", line)
        return replace(done, warnings=done.warnings + advice)

    def enroll_all(
        self, scans: Iterable[ScanLike | Face], subjects: Iterable[str], force: bool = False
    ) -> list[Enrolment | Failure]:
        """Add many scans, in parallel. One that fails is logged, and the rest go on.

        Of a subject's scans, those that agree go first, so their order in the list is no matter.

        Parameters
        ----------
        scans : list of Scan, Face or path
            Each shows one face, or the nearest is taken.
        subjects : list of str
            Whose each scan is.
        force : bool
            Add them even if they are unlike their subjects' other scans.

        Returns
        -------
        list of Enrolment or Failure
            A `Failure` is false, and has a `message`.
        """
        sources, model = as_sources(scans), self._model()
        names = list(map(as_name, as_subjects(subjects, len(sources))))
        admit = partial(self._admit, model=model, force=force)
        with one_blas_thread():
            results = enrol_batch(sources, names, model, admit, self._likeness, self.n_jobs)
        if any(results):
            with self._viewed(write=True) as view:
                view.learn()
        return results

    def identify(
        self, probe: Probe, exhaustive: bool = False, false_match_rate: float | None = None
    ) -> Result:
        """Say who this is, if anyone.

        Parameters
        ----------
        probe : Scan, Face, path, or a list of them
            A list is several frames of one attempt, and gives one decision.
        exhaustive : bool
            Compare every enrolled scan in full, not only a shortlist.
        false_match_rate : float, optional
            For this call alone. By default, the gallery's.

        Returns
        -------
        Result
            True only for a match.

        Raises
        ------
        NoFaceError
            If no face is found.
        """
        return self._decide(probe, None, exhaustive, false_match_rate)

    def verify(self, subject: str, probe: Probe, false_match_rate: float | None = None) -> Result:
        """Say whether this is the subject.

        Parameters
        ----------
        subject : str
            An enrolled name.
        probe : Scan, Face, path, or a list of them
            A list is several frames of one attempt, and gives one decision.
        false_match_rate : float, optional
            For this call alone. By default, the gallery's.

        Returns
        -------
        Result
            True only for a match.

        Raises
        ------
        NoFaceError
            If no face is found.
        """
        return self._decide(probe, as_name(subject), False, false_match_rate)

    def watch(self, false_match_rate: float | None = None) -> Watcher:
        """Follow the faces in a camera's frames, and name each once there is enough evidence.

        Parameters
        ----------
        false_match_rate : float, optional
            How often a stranger may be named, however long they stay. By default the gallery's.

        Returns
        -------
        Watcher
            Give each frame to its `update`.
        """
        from face3dx.tracking import Watcher

        rate = None if false_match_rate is None else as_rate(false_match_rate)
        self._model()  # which reads the gallery now, and not while someone waits
        if not self.subjects():
            log.warning("%s: nobody is enrolled yet", self.path)
        return Watcher(partial(self.identify, false_match_rate=rate))

    def remove(self, subject: str, scan: int | None = None) -> list[int]:
        """Erase a subject, or one of their scans, and what was learned from it.

        Parameters
        ----------
        subject : str
            An enrolled name.
        scan : int, optional
            An id, as `scans` gives it. By default, all of theirs.

        Returns
        -------
        list of int
            The ids that were erased.
        """
        subject = as_name(subject)
        if is_unmade(self.path):
            raise self._unknown(subject)
        with self._opened(write=True) as store, one_blas_thread():
            names = Names(store.subjects())
            subject = names.enrolled(subject)
            own = [number for number, _, _ in store.details(subject)]
            if scan is not None and scan not in own:
                listed = ", ".join(map(str, own))
                raise InputError(f"{subject} has no scan {scan!r}, only {listed}").about(self.path)
            scans = own if scan is None else [int(scan)]
            store.erase(scans)
            if scans == own and remove_from_model(store, subject):
                log.warning(
                    "%s also taught the model. Train one without them, and rebuild.", subject
                )
            store.forget_learning()
            if store.setting("features") == FEATURES:
                with suppress(MissingExpertError):  # the next enrolment learns again
                    View(store, self._given).learn()
            store.new_epoch()
        self.close()
        for other in names.similar(subject):
            if other != subject:
                log.warning("%a looks like that name, and is still enrolled", other)
        return scans

    def rebuild(self, model: Model | PathLike | None = None) -> list[EnrolledScan]:
        """Make every template again from the stored faces.

        Parameters
        ----------
        model : Model or path, optional
            To change to. A gallery with no model takes up the face network, if that has been
            fetched.

        Returns
        -------
        list of EnrolledScan
            Those that would now be refused. They stay in the file, and match nobody.
        """
        model = as_model(model)
        with one_blas_thread():
            rebuilding.rebuild(self.path, model, self._given, self.n_jobs)
        self._given = model or self._given
        self.close()
        refused = [scan for scan in self.scans() if scan.refused]
        for scan in refused:
            log.warning("scan %d of %s now matches nobody: %s", scan.id, scan.subject, scan.refused)
        return refused

    def backup(self, copy: PathLike) -> None:
        """Copy the gallery as it is at one moment, even while it is in use.

        Parameters
        ----------
        copy : path
            A new file. Nothing is replaced.
        """
        copies.back_up(self.path, as_path(copy))

    def restore(self, copy: PathLike) -> None:
        """Replace the gallery, even a damaged or missing one, by a backup.

        Parameters
        ----------
        copy : path
            It is checked first, and stays where it is.
        """
        with self._lock:
            copies.restore(self.path, as_path(copy))
            self.close()

    def _admit(
        self, subject: str, applicant: Applicant, model: Model, force: bool, learn: bool = False
    ) -> Enrolment:
        with self._viewed(write=True) as view:
            subject = view.names.for_enrolment(subject)
            for row in view.by_digest.get(applicant.region.digest, ()):
                if row.subject == subject:
                    return Enrolment(subject, row.id, False, [])
            if not _describe_alike(model, view.model):  # it was rebuilt meanwhile
                applicant = Applicant.in_region(applicant.region, view.matcher)
            warnings = enrolment.check_identity(view, subject, applicant, view.store.rate(), force)
            scan = enrolment.add(view, subject, applicant)
            if learn:
                view.learn()
        for warning in warnings:
            log.warning("%s", warning)
        return Enrolment(subject, scan, True, warnings)

    def _likeness(self, applicant: Applicant) -> float:
        """Its best score among the enrolled."""
        if is_unmade(self.path):
            return 0
        with self._viewed() as view:
            return max(enrolment.scores_of(view, applicant).values(), default=0)

    def _decide(
        self, probe: Probe, claimed: str | None, exhaustive: bool, asked: float | None
    ) -> Result:
        rate = None if asked is None else as_rate(asked)
        model, sources = self._model(), as_frames(probe)
        frames = frames_of(sources, Matcher(model), self.n_jobs)
        if not is_unmade(self.path):
            with self._viewed() as view:
                rate = rate or view.store.rate()
                claimed = claimed and view.names.enrolled(claimed)
                if not _describe_alike(model, view.model):
                    frames = frames_of(sources, view.matcher, self.n_jobs)
                if view.rows:
                    return search(view, frames, rate, claimed, exhaustive).about(frames)
        if claimed is not None:
            raise self._unknown(claimed)
        return nobody_enrolled(rate or DEFAULT_RATE, self.lowest_rate).about(frames)

    def _model(self) -> Model:
        if is_unmade(self.path):
            return self._given or Model.blank()
        with self._viewed() as view:
            return view.model

    @contextmanager
    def _opened(self, write: bool = False) -> Iterator[Store]:
        with self._lock, transaction(self.path, write) as connection:
            store = Store(connection, self.path)
            if write and store.setting("epoch") is None:
                rebuilding.adopt(store, self._given, Model.blank())
            yield store

    @contextmanager
    def _viewed(self, write: bool = False) -> Iterator[View]:
        while True:
            with self._opened(write) as store, one_blas_thread():
                if store.setting("features") == FEATURES:
                    if self._view is None or not self._view.is_current(store):
                        self._view = View(store, self._given)
                    self._view.catch_up(store)
                    yield self._view
                    return
            log.warning("%s was made by another release, and is being rebuilt", self.path)
            self.rebuild()

    def _unknown(self, subject: str) -> Face3dxError:
        return InputError(f"{subject} is not enrolled").about(self.path)


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a gallery's path is text or a Path, not {type(path).__name__}")
    return Path(path).absolute()


def _describe_alike(one: Model, other: Model) -> bool:
    sources = [{e.name: e.source for e in model.preset.experts} for model in (one, other)]
    return sources[0] == sources[1] and np.array_equal(one.average.points, other.average.points)
