"""Making a gallery's whole cache again from its lasting records, in one step."""

import secrets
from pathlib import Path

import face3dx
from face3dx.gallery.cohort import update_cohort
from face3dx.gallery.database import transaction
from face3dx.gallery.enrolment import put_described
from face3dx.gallery.models import blank_model, fingerprint, make_templates, put_model, stored_model
from face3dx.gallery.records import DESCRIPTIONS_VERSION, DescribedScan, described_by, region_from
from face3dx.gallery.store import Store
from face3dx.progress import track
from face3dx.recognition import Model
from face3dx.recognition.spool import Spool
from face3dx.registration import Region
from face3dx.threads import in_threads


def adopt(store: Store, model: Model, own: bool) -> None:
    """Tag the cache with what made it. With `own`, the gallery learns for itself."""
    put_model(store, model)
    store.set(
        model=None if own else fingerprint(model),
        model_people=0 if model.stranger_pairs is None else model.stranger_pairs.shape[1],
        descriptions=DESCRIPTIONS_VERSION,
        release=face3dx.__version__,
        build=secrets.token_hex(8),
        cohort=[],
        learned_from=[],
    )
    store.forget_pairs()


def rebuild(path: Path, new: Model | None, given: Model | None, n_jobs: int | None) -> None:
    """The slow part runs while others go on using the gallery. It is then locked only to write.

    With no `new` model it keeps its own, whose experts may be code from the model `given`.
    """
    with transaction(path) as connection:
        store = Store(connection, path)
        scans, build = [row.id for row in store.rows()], store.setting("build")
        own = new is None and store.setting("model") is None
        model = new or (blank_model() if own else stored_model(store, given))

    def region_in(store: Store, scan: int) -> Region:
        return region_from(store.arrays(scan, "region"), f"{path}, scan {scan}")

    def describe_if_kept(scan: int) -> DescribedScan | None:
        with transaction(path) as connection:
            store = Store(connection, path)
            region = region_in(store, scan) if store.identity(scan) else None
        return described_by(model, region) if region else None

    spool, done = Spool(), {}
    results = track(in_threads(describe_if_kept, scans, n_jobs), len(scans), "Rebuilding")
    for scan, face in zip(scans, results, strict=True):
        if face:
            done[scan] = spool.put(face.first_stage), spool.put(face.pairwise), face.sensor

    with transaction(path, write=True) as connection:
        store = Store(connection, path)
        if new is None and store.setting("build") != build:
            return  # another process has rebuilt it meanwhile, perhaps with a better model
        if new is None and not own:
            model = stored_model(store, given)  # someone may have been removed from it
        for row in store.rows():
            if row.id in done:
                first_stage, pairwise, sensor = done[row.id]
                face = DescribedScan(spool.get_all(first_stage), spool.get_all(pairwise), sensor)
            else:  # enrolled meanwhile
                face = described_by(model, region_in(store, row.id))
            put_described(store, row.id, face)
        adopt(store, model, own)
        if not own:
            make_templates(store, model)
        update_cohort(store, model, {})
