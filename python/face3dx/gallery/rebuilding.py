"""Making a gallery's whole cache again from its lasting records, in one step."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

import face3dx
from face3dx.batches import Failure
from face3dx.errors import NoFaceError, RefusedError
from face3dx.gallery.enrolment import Applicant
from face3dx.gallery.models import as_bytes, fingerprint, stored_model, untrained
from face3dx.gallery.records import put_quality, put_template, stored_region
from face3dx.gallery.view import View
from face3dx.matching import Matcher, Model, Template
from face3dx.matching.migration import FEATURES
from face3dx.matching.template import spooled
from face3dx.progress import track
from face3dx.registration import Quality, Region
from face3dx.spool import Spool
from face3dx.storage.database import transaction
from face3dx.storage.store import GALLERY, Row, Store
from face3dx.threads import in_threads


@dataclass(frozen=True, eq=False)
class Measured:
    quality: Quality
    template: Template


def adopt(store: Store, model: Model | None, default: Model) -> None:
    """Empty the cache, and tag it with what will fill it."""
    store.clear_cache()
    if model:
        store.put(GALLERY, "model", as_bytes(model))
    store.set(
        model=model and fingerprint(model),
        model_people=len(model.subjects) if model else 0,
        experts=list((model or default).preset.weights),
        features=FEATURES,
        release=face3dx.__version__,
        build=secrets.token_hex(8),
        learned_from=[],
    )
    store.new_epoch()


def rebuild(path: Path, new: Model | None, given: Model | None, n_jobs: int | None) -> None:
    """The slow part runs while others go on using the gallery. It is then locked only to write.

    With no `new` model it keeps its own, whose experts may be code from the model `given`.
    """
    with transaction(path) as connection:
        store = Store(connection, path)
        rows, build = store.rows(codes=False), store.setting("build")
        # An expert that has become available is added, and none is dropped.
        default = untrained([*Model.blank().preset.weights, *store.setting("experts", ())])
        kept = store.setting("model")
        matcher = Matcher(new or (stored_model(store, given) if kept else default))

    def extract(region: Region) -> Measured | Failure:
        try:
            applicant = Applicant.in_region(replace(region, name=None), matcher)
        except (NoFaceError, RefusedError) as error:
            return Failure(str(error))
        return Measured(applicant.quality, applicant.template)

    def extract_if_kept(row: Row) -> Measured | Failure | None:
        with transaction(path) as connection:
            store = Store(connection, path)
            present = store.identity(row.id) == (row.subject, row.digest)
            region = stored_region(store, row) if present else None
        return extract(region) if region else None

    spool = Spool()
    results = track(in_threads(extract_if_kept, rows, n_jobs), len(rows), "Rebuilding")
    spared = (
        replace(r, template=spooled(r.template, spool)) if isinstance(r, Measured) else r
        for r in results
    )
    done = dict(zip(rows, spared, strict=True))

    with transaction(path, write=True) as connection:
        store = Store(connection, path)
        if new is None and store.setting("build") != build:
            return  # another process has rebuilt it meanwhile, perhaps with a better model
        # Read again, as someone may have been removed from it.
        adopt(store, new or (stored_model(store, given) if kept else None), default)
        refused = {}
        for row in store.rows(codes=False):
            if (result := done.get(row)) is None:  # it was enrolled meanwhile
                result = extract(stored_region(store, row))
            if isinstance(result, Failure):
                refused[row.id], template = result.message, Template()
            else:
                template = result.template
                put_quality(store, row.id, result.quality, template)
            put_template(store, row.id, template, matcher)
        store.set(refused=refused)
        View(store, new or given).learn()
