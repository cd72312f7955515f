"""Making a gallery's whole cache again from its lasting records, in one step."""

import secrets
from pathlib import Path

import face3dx
from face3dx.gallery.cohort import update_cohort
from face3dx.gallery.database import transaction
from face3dx.gallery.enrolment import put_described
from face3dx.gallery.models import fingerprint, make_templates, put_model
from face3dx.gallery.records import DESCRIPTIONS_VERSION, Described, described_by, region_from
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
        descriptions=DESCRIPTIONS_VERSION,
        release=face3dx.__version__,
        build=secrets.token_hex(8),
        cohort=[],
        learned_from=[],
    )
    store.forget_pairs()


def rebuild(path: Path, model: Model, own: bool, n_jobs: int | None) -> None:
    """The slow part runs while others go on using the gallery. It is then locked only to write."""

    def region_in(store: Store, scan: int) -> Region:
        return region_from(store.arrays(scan, "region"), f"{path}, scan {scan}")

    def describe_if_kept(scan: int) -> Described | None:
        with transaction(path) as connection:
            store = Store(connection, path)
            region = region_in(store, scan) if store.has(scan) else None
        return described_by(model, region) if region else None

    with transaction(path) as connection:
        scans = [row.id for row in Store(connection, path).rows()]
    spool, done = Spool(), {}
    results = track(in_threads(describe_if_kept, scans, n_jobs), len(scans), "Rebuilding")
    for scan, face in zip(scans, results, strict=True):
        if face:
            done[scan] = spool.put(face.first_stage), spool.put(face.pairwise), face.sensor

    with transaction(path, write=True) as connection:
        store = Store(connection, path)
        for row in store.rows():
            if row.id in done:
                first_stage, pairwise, sensor = done[row.id]
                face = Described(spool.get_all(first_stage), spool.get_all(pairwise), sensor)
            else:  # enrolled meanwhile
                face = described_by(model, region_in(store, row.id))
            put_described(store, row.id, face)
        adopt(store, model, own)
        if not own:
            make_templates(store, model)
        update_cohort(store, model, {})
