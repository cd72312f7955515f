"""What a gallery holds in memory between calls, and keeps up to date with the file."""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion.calibration import Calibration
from face3dx.gallery.models import empty_index, stored_model
from face3dx.gallery.names import Names
from face3dx.gallery.records import DescribedScan
from face3dx.gallery.store import Row, Store
from face3dx.recognition import Model
from face3dx.recognition.samples import Prepared, compare, compare_all, prepare, templates_of

MOST_PREPARED = 300  # scans, at about 0.4 MB each
ROWS_AT_ONCE = 8192  # so that a large index is never in memory twice


class View:
    """Valid for one epoch of the file, in which scans are only added."""

    def __init__(self, store: Store, given: Model | None, before: "View | None") -> None:
        self.epoch, self.build = store.setting("epoch"), store.setting("build")
        self.model = stored_model(store, given)
        self.weights = np.array(list(self.model.preset.weights.values()), float)
        self.cohort: list[int] = store.setting("cohort", [])
        self.index = empty_index(self.model)
        self.ids: list[int] = []  # in the order of the index
        self.rows: dict[int, Row] = {}
        self.scans_of: dict[str, list[int]] = defaultdict(list)
        self.names = Names()
        self._by_digest: dict[bytes, list[int]] = defaultdict(list)
        self.strangers = [prepare(self.model, person.sample) for person in self.model.strangers]
        pairs = self.model.stranger_pairs
        self.model_calibration = None if pairs is None else self._calibrated(pairs)
        self._prepared: OrderedDict[int, Prepared] = OrderedDict()
        self._calibrations: dict[tuple[int, ...], Calibration] = {}
        # The cohort's pairwise descriptions by their digests, which only a rebuild changes.
        self.surfaces: dict[bytes, Prepared] = (
            before.surfaces if before and before.build == self.build else {}
        )

    def is_current(self, store: Store) -> bool:
        """Its last scan is checked too, as a backup from the same epoch may have been restored."""
        last = [self.rows[scan] for scan in self.ids[-1:]]
        return self.epoch == store.setting("epoch") and all(
            store.identity(row.id) == (row.subject, row.digest) for row in last
        )

    def catch_up(self, store: Store) -> None:
        while added := store.rows(after=self.ids[-1] if self.ids else 0, most=ROWS_AT_ONCE):
            self._add(added, store)

    def _add(self, added: list[Row], store: Store) -> None:
        try:
            self.index.extend([row.code for row in added])
        except (TypeError, ValueError) as error:
            raise store.damaged("its index", "Rebuild it") from error
        for row in added:
            self.ids.append(row.id)
            self.rows[row.id] = row._replace(code=b"")
            self.scans_of[row.subject].append(row.id)
            self.names.add(row.subject)
            self._by_digest[row.digest].append(row.id)

    def scans_with(self, digest: bytes) -> list[int]:
        return self._by_digest.get(digest, [])

    def probe(self, face: DescribedScan) -> Prepared:
        return prepare(self.model, templates_of(self.model, [face.first_stage])[0] | face.pairwise)

    def prepared(self, store: Store, scan: int) -> Prepared:
        if scan not in self._prepared:
            sample = store.arrays(scan, "templates") | store.arrays(scan, "surfaces")
            self._prepared[scan] = prepare(self.model, sample)
            if len(self._prepared) > MOST_PREPARED:
                self._prepared.popitem(last=False)
        self._prepared.move_to_end(scan)
        return self._prepared[scan]

    def distances(self, frames: Sequence[Prepared], others: Sequence[Prepared]) -> Array:
        """(experts, others): the mean over the frames that each expert has an opinion on."""
        each = np.array([compare(self.model, frame, others) for frame in frames])
        known = np.isfinite(each).sum(axis=0)
        return np.nansum(each, axis=0) / np.where(known, known, np.nan)

    def calibration(self, store: Store, members: Sequence[int] | None = None) -> Calibration:
        """From the cohort, or some of it. Only pairwise distances are stored: the rest change."""
        scans = tuple(self.cohort if members is None else members)
        if scans not in self._calibrations:
            pairs = store.pairs(scans, len(self.weights))
            learned = compare_all(self.model, [store.arrays(scan, "templates") for scan in scans])
            first_stage = len(self.model.preset.first_stage)
            pairs[:first_stage] = learned[:first_stage]
            self._calibrations[scans] = self._calibrated(pairs)
        return self._calibrations[scans]

    def _calibrated(self, pairs: Array) -> Calibration:
        return Calibration(pairs, self.weights, fitted=len(self.model.preset.first_stage))
