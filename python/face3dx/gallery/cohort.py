"""The first people to be enrolled, whose pairs calibrate the gallery and who teach it."""

from face3dx.gallery.models import learn_from
from face3dx.gallery.store import Row, Store
from face3dx.recognition import Model
from face3dx.recognition.samples import Prepared, compare, prepare

MOST_PEOPLE = 180  # enough for a rate of 0.01%
MOST_SCANS = 3  # of each, to learn from
GROWTH = 1.25  # of the scans to learn from, before it is worth learning again


def update_cohort(
    store: Store, model: Model, prepared: dict[int, Prepared], afresh: bool = False
) -> None:
    """After scans have come or gone. `prepared` holds pairwise descriptions that were read before.

    A gallery with no model learns again if a scan that taught it is gone, if enough new ones have
    come, or if any has and `afresh` is set.
    """
    people: dict[str, list[Row]] = {}
    for row in store.rows():
        if row.subject in people or len(people) < MOST_PEOPLE:
            people.setdefault(row.subject, []).append(row)

    members, before = [rows[0].id for rows in people.values()], store.setting("cohort", [])
    store.forget_pairs(scan for scan in before if scan not in members)
    compared = [scan for scan in before if scan in members]
    for scan in members:
        if scan not in before:
            for other in (*compared, scan):
                if other not in prepared:
                    prepared[other] = prepare(model, store.arrays(other, "surfaces"))
            store.put_pairs(
                scan, compared, compare(model, prepared[scan], [prepared[o] for o in compared])
            )
            compared.append(scan)
    if compared != before:
        store.set(cohort=compared)
        store.new_epoch()

    teachers = [row for rows in people.values() for row in rows[:MOST_SCANS]]
    scans, taught = [row.id for row in teachers], store.setting("learned_from", [])
    stale = not {*taught} <= {*scans} or len(scans) >= GROWTH * len(taught) or afresh
    if store.setting("model") is None and stale and scans != taught:
        learn_from(store, model, scans, [row.subject for row in teachers])
