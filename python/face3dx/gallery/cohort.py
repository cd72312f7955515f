"""The first people to be enrolled, whose pairs calibrate the gallery and who teach it."""

from collections.abc import Container

from face3dx.gallery.models import learn_from
from face3dx.gallery.store import Row, Store
from face3dx.recognition import Model
from face3dx.recognition.samples import Prepared, compare, prepare

MOST_PEOPLE = 180  # enough for a rate of 0.01%
MOST_SCANS = 3  # of each, to learn from
GROWTH = 1.25  # of the scans to learn from, before it is worth learning again


def would_join(cohort: list[int], own: list[int]) -> bool:
    """Whether a new scan, of someone who has the scans `own`, is one that the cohort wants."""
    return own[0] in cohort and len(own) < MOST_SCANS if own else len(cohort) < MOST_PEOPLE


def update_cohort(
    store: Store, model: Model, surfaces: dict[bytes, Prepared], afresh: bool = False
) -> None:
    """After scans have come or gone. `surfaces` keeps what has been read, by digest.

    A gallery with no model learns again if a scan that taught it is gone, if enough new ones have
    come, or if any has and `afresh` is set.
    """
    people: dict[str, list[Row]] = {}
    for row in store.rows():
        if row.subject in people or len(people) < MOST_PEOPLE:
            people.setdefault(row.subject, []).append(row)

    members = {rows[0].id: rows[0].digest for rows in people.values()}
    compared = drop_from_cohort(store, members)
    for scan in [scan for scan in members if scan not in compared]:
        for other in (*compared, scan):
            if members[other] not in surfaces:
                surfaces[members[other]] = prepare(model, store.arrays(other, "surfaces"))
        distances = compare(
            model, surfaces[members[scan]], [surfaces[members[o]] for o in compared]
        )
        store.put_pairs(scan, compared, distances)
        compared.append(scan)
        store.set(cohort=compared)
        store.new_epoch()

    teachers = [row for rows in people.values() for row in rows[:MOST_SCANS]]
    scans, taught = [row.id for row in teachers], store.setting("learned_from", [])
    stale = not {*taught} <= {*scans} or len(scans) >= GROWTH * len(taught) or afresh
    if store.setting("model") is None and stale and scans != taught:
        learn_from(store, model, scans, [row.subject for row in teachers])


def drop_from_cohort(store: Store, wanted: Container[int]) -> list[int]:
    """Whoever is not wanted. Gives the scans that stay."""
    before = store.setting("cohort", [])
    staying = [scan for scan in before if scan in wanted]
    if staying != before:
        store.forget_pairs(scan for scan in before if scan not in wanted)
        store.set(cohort=staying)
        store.new_epoch()
    return staying


def supporting_people(store: Store) -> int:
    """In the cohort or among the model's pairs, whichever has more."""
    return max(len(store.setting("cohort", [])), store.setting("model_people", 0))
