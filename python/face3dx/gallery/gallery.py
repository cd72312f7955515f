"""The gallery's public face."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

from face3dx.errors import Face3dxError, InputError, MissingExpertError, RefusedError, log
from face3dx.files import PathLike
from face3dx.fusion.calibration import lowest_rate
from face3dx.gallery import copies, enrolment, rebuilding
from face3dx.gallery.arguments import Probe, as_path, as_rate, frames_of
from face3dx.gallery.cohort import drop_from_cohort, supporting_people, update_cohort, would_join
from face3dx.gallery.database import is_unmade, transaction
from face3dx.gallery.decisions import Result, decide, nobody_enrolled
from face3dx.gallery.enrolment import Applicant, EnrolledScan, Enrolment
from face3dx.gallery.models import blank_model, fingerprint, remove_from_model, stored_model
from face3dx.gallery.names import Names, as_name
from face3dx.gallery.records import DESCRIPTIONS_VERSION, describe_alike, described_by
from face3dx.gallery.store import Store
from face3dx.gallery.view import View
from face3dx.recognition import Failure, Model
from face3dx.recognition.batch import as_subjects, each_scan
from face3dx.recognition.model import as_model
from face3dx.registration import Quality
from face3dx.scans import ScanLike, as_sources
from face3dx.threads import one_blas_thread

DEFAULT_RATE = 0.01


class Gallery:
    """Enrolled people in one SQLite file, which threads and processes may share.

    The file is made by the first enrolment, or at once if a `model` or a `false_match_rate` is
    given. It keeps both, so neither is needed again. The rate is that of one decision.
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
        if is_unmade(self.path):
            return DEFAULT_RATE
        with self._opened() as store:
            return as_rate(store.setting("false_match_rate", DEFAULT_RATE))

    @false_match_rate.setter
    def false_match_rate(self, rate: float) -> None:
        if as_rate(rate) != self.false_match_rate:
            with self._opened(write=True) as store:
                store.set(false_match_rate=as_rate(rate))

    @property
    def lowest_rate(self) -> float:
        """The lowest false-match rate that the enrolled people, or the model's, support."""
        if is_unmade(self.path):
            return 1.0
        with self._opened() as store:
            return lowest_rate(supporting_people(store))

    def subjects(self) -> list[str]:
        if is_unmade(self.path):
            return []
        with self._opened() as store:
            return store.subjects()

    def scans(self, subject: str | None = None) -> list[EnrolledScan]:
        """Of one subject, or of all."""
        if is_unmade(self.path):
            return []
        with self._opened() as store:
            if subject is not None:
                subject = Names(store.subjects()).find(as_name(subject)) or ""
            listed = store.details(subject)
            return [
                EnrolledScan(scan, name, quality=Quality(**rest.pop("quality")), **rest)
                for scan, name, rest in listed
            ]

    def enroll(self, subject: str, scan: ScanLike, force: bool = False) -> Enrolment:
        """Add a scan, or raise `RefusedError`. `force` adds one unlike the subject's others."""
        subject, model = as_name(subject), self._model()
        with one_blas_thread():
            return self._admit(subject, Applicant.of(scan, model), model, force)

    def enroll_all(
        self, scans: Iterable[ScanLike], subjects: Iterable[str], force: bool = False
    ) -> list[Enrolment | Failure]:
        """As `enroll`, in parallel. A scan that fails is logged, and the rest go on."""
        sources, model = as_sources(scans), self._model()
        names = list(map(as_name, as_subjects(subjects, len(sources))))
        # Only what describes a face is sent to the workers.
        bare = Model(model.preset, model.average)
        results: list[Enrolment | Failure] = []
        applicants = each_scan(partial(Applicant.of, model=bare), sources, "Enrolling", self.n_jobs)
        for applicant, name in zip(applicants, names, strict=True):
            if isinstance(applicant, Failure):
                results.append(applicant)
                continue
            try:
                results.append(self._admit(name, applicant, model, force))
            except RefusedError as error:
                log.warning("%s", error)
                results.append(Failure(str(error)))
        if any(isinstance(result, Enrolment) and result.added for result in results):
            with self._viewed(write=True) as (view, store):
                update_cohort(store, view.model, view.surfaces, afresh=True)
        return results

    def identify(
        self, probe: Probe, exhaustive: bool = False, false_match_rate: float | None = None
    ) -> Result:
        """Who this is, if anyone. A list is several frames of one attempt, and gives one decision.

        `exhaustive` compares every enrolled scan in full, not only a shortlist. A rate that is
        given here holds for this call alone.
        """
        return self._decide(probe, None, exhaustive, false_match_rate)

    def verify(self, subject: str, probe: Probe, false_match_rate: float | None = None) -> Result:
        """Whether this is the subject."""
        return self._decide(probe, as_name(subject), False, false_match_rate)

    def remove(self, subject: str, scan: int | None = None) -> list[int]:
        """Erase a subject, or one of their scans, and what was learned from it. Gives the ids."""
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
            try:
                update_cohort(store, stored_model(store, self._given), {})
            except MissingExpertError:  # the next enrolment fills the place
                drop_from_cohort(store, {row.id for row in store.rows()})
            store.new_epoch()
        self.close()
        for other in names.similar(subject):
            if other != subject:
                log.warning("%a looks like that name, and is still enrolled", other)
        return scans

    def rebuild(self, model: Model | PathLike | None = None) -> None:
        """Make every template again from the stored faces: with a new model, or else as before."""
        model = as_model(model)
        with one_blas_thread():
            rebuilding.rebuild(self.path, model, self._given, self.n_jobs)
        self._given = model or self._given
        self.close()

    def backup(self, copy: PathLike) -> None:
        """Copy the gallery as it is at one moment, even while it is in use. Nothing is replaced."""
        copies.back_up(self.path, as_path(copy))

    def restore(self, copy: PathLike) -> None:
        """Replace the gallery, even a damaged or missing one, by a backup that is checked first.

        The backup stays where it is.
        """
        with self._lock:
            copies.restore(self.path, as_path(copy))
            self.close()

    def _admit(self, subject: str, applicant: Applicant, model: Model, force: bool) -> Enrolment:
        with self._viewed(write=True) as (view, store):
            subject = view.names.for_enrolment(subject)
            own = view.scans_of.get(subject, [])
            for scan in view.scans_with(applicant.digest):
                if scan in own:
                    return Enrolment(subject, scan, False, [])
            if not describe_alike(model, view.model):  # it was rebuilt meanwhile
                applicant = replace(applicant, described=described_by(view.model, applicant.region))
            warnings = enrolment.check_identity(view, store, subject, applicant, force)
            scan = enrolment.add(view, store, subject, applicant)
            if would_join(view.cohort, own):
                update_cohort(store, view.model, view.surfaces)
        for warning in warnings:
            log.warning("%s", warning)
        return Enrolment(subject, scan, True, warnings)

    def _decide(
        self, probe: Probe, claimed: str | None, exhaustive: bool, asked: float | None
    ) -> Result:
        rate = self.false_match_rate if asked is None else as_rate(asked)
        model = self._model()
        regions, faces = zip(*frames_of(probe, model, self.n_jobs), strict=True)
        if is_unmade(self.path):
            if claimed is None:
                return nobody_enrolled(rate)
            raise self._unknown(claimed)
        with self._viewed() as (view, store):
            claimed = claimed and view.names.enrolled(claimed)
            if not view.ids:
                return nobody_enrolled(rate)
            if not describe_alike(model, view.model):
                faces = tuple(described_by(view.model, region) for region in regions)
            return decide(view, store, list(map(view.probe, faces)), rate, claimed, exhaustive)

    def _model(self) -> Model:
        if is_unmade(self.path):
            return self._given or blank_model()
        with self._viewed() as (view, _):
            return view.model

    @contextmanager
    def _opened(self, write: bool = False) -> Iterator[Store]:
        with self._lock, transaction(self.path, write) as connection:
            store = Store(connection, self.path)
            if write and store.setting("epoch") is None:
                rebuilding.adopt(store, self._given or blank_model(), own=self._given is None)
            yield store

    @contextmanager
    def _viewed(self, write: bool = False) -> Iterator[tuple[View, Store]]:
        while True:
            with self._opened(write) as store, one_blas_thread():
                if store.setting("descriptions") == DESCRIPTIONS_VERSION:
                    if self._view is None or not self._view.is_current(store):
                        self._view = View(store, self._given, self._view)
                    self._view.catch_up(store)
                    yield self._view, store
                    return
            log.warning("%s was made by another release, and is being rebuilt", self.path)
            self.rebuild()

    def _unknown(self, subject: str) -> Face3dxError:
        return InputError(f"{subject} is not enrolled").about(self.path)
