"""What a gallery holds in memory between calls, and keeps up to date with the file."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import Vectors
from face3dx.gallery.models import as_bytes, stored_model
from face3dx.gallery.names import Names
from face3dx.gallery.records import put_vectors, sensors_of, stored_template, unpacked
from face3dx.matching import Enrolled, Matcher, Model, Template
from face3dx.matching.enrolled import MOST_LEARNED_FROM, keys_of, training_scans
from face3dx.storage.store import GALLERY, Row, Store

MOST_PREPARED = 300  # templates, at about 0.3 MB each
ROWS_AT_ONCE = 2048  # so that the vectors are never in memory twice


class View:
    """Valid for one epoch of the file, in which scans are only added."""

    def __init__(self, store: Store, given: Model | None) -> None:
        self.store, self.epoch = store, store.setting("epoch")
        self.model = stored_model(store, given)
        learned = (
            stored_model(store, given, "learned") if "learned" in store.kinds(GALLERY) else None
        )
        self.matcher = Matcher(learned or self.model)
        self.rows: list[Row] = []
        self.ids = np.empty(0, int)  # of the rows
        self._template = lru_cache(MOST_LEARNED_FROM)(self._stored_template)  # never prepared
        self.enrolled = Enrolled(lru_cache(MOST_PREPARED)(lambda i: replace(self._template(i))))
        self.names, self.subjects = Names(), list[str]()  # the second by label
        self.labels: dict[str, int] = {}
        self.by_digest: dict[bytes, list[Row]] = defaultdict(list)
        self.catch_up(store)

    def is_current(self, store: Store) -> bool:
        """Its last scan is checked too, as a backup from the same epoch may have been restored."""
        return self.epoch == store.setting("epoch") and self._mark == self._last_mark(store)

    def catch_up(self, store: Store) -> None:
        self.store = store
        while added := store.rows(self.rows[-1].id if self.rows else 0, ROWS_AT_ONCE):
            self._add(added)
        self._mark = self._last_mark(store)

    def _last_mark(self, store: Store) -> object:
        return store.mark(self.rows[-1].id) if self.rows else None

    def learn(self) -> None:
        """What the model lacks, again if the scans to learn it from are not the same as before."""
        store, enrolled = self.store, self.enrolled
        usable = np.flatnonzero(self._usable())
        scans = usable[training_scans(enrolled.keys[usable], enrolled.labels[usable])]
        if (ids := self.ids[scans].tolist()) == store.setting("learned_from"):
            return
        store.set(learned_from=ids)
        before, after = self.matcher, Matcher(self.model)
        if ids:
            after = after.fit(list(map(self._template, scans)), enrolled.labels[scans])
        parts = [(m.model.fitted.keys(), m.model.learned.keys()) for m in (before, after)]
        if parts == 2 * [(self.model.fitted.keys(), self.model.learned.keys())]:
            return
        store.put(GALLERY, "learned", as_bytes(replace(after.model, subjects=())))
        if any(fitted != self.model.fitted.keys() for fitted, _ in parts):
            for scan, row in enumerate(self.rows):
                put_vectors(store, row.id, self._template(scan), after)
            store.new_epoch()
        else:  # the vectors hold, so this view need not read them again
            self.matcher, self.epoch = after, store.new_epoch()

    def can_match(self, subject: str) -> bool:
        return (
            subject in self.labels and self.labels[subject] in self.enrolled.labels[self._usable()]
        )

    def _usable(self) -> Array:
        return ~np.isin(self.ids, list(self.store.refusals()))

    def _stored_template(self, scan: int) -> Template:
        pairwise = [expert.name for expert in self.model.preset.pairwise]  # which learn often
        return stored_template(lambda: self.store, self.rows[scan], pairwise)

    def _add(self, added: list[Row]) -> None:
        model = self.matcher.model
        try:
            codes = [unpacked(row.code) for row in added]
            names = [e.name for e in model.experts] + [e.name for e in model.preset.pairwise]
            vectors = {name: Vectors.of((code.get(name) for code in codes), name) for name in names}
        except (TypeError, ValueError) as error:
            raise self.store.damaged("its index", "Rebuild it") from error
        for row in (row._replace(code=b"") for row in added):
            self.rows.append(row)
            self.by_digest[row.digest].append(row)
            if self.labels.setdefault(row.subject, len(self.labels)) == len(self.subjects):
                self.subjects.append(row.subject)
                self.names.add(row.subject)
        self.ids = np.append(self.ids, [row.id for row in added])
        labels = np.array([self.labels[row.subject] for row in added])
        self.enrolled.extend(
            labels, keys_of(row.digest for row in added), sensors_of(added), vectors
        )
