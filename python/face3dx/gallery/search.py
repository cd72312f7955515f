"""Comparing a probe with enrolled scans, and with strangers to see what chance gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion.calibration import FEWEST_STRANGERS, Calibration
from face3dx.gallery.store import Store
from face3dx.gallery.view import View
from face3dx.recognition.samples import Prepared

STRANGERS = 28  # of the cohort, that each probe is compared with
FEWEST_OWN = 12  # people; a smaller gallery borrows the strangers of its model
FOREIGN = 0.6  # deviations, beyond which the model's people say nothing about an enrolled scan
FULL_VIEW = 0.85  # of the face
ALIKE = np.array([2.0, 1.7])  # the most by which one sensor's noise and spacing vary


@dataclass(frozen=True, eq=False)
class Findings:
    """One probe against some enrolled scans."""

    scans: list[int]
    distances: Array  # (experts, scans)
    leads: Array  # over the strangers; NaN if there are too few of them
    sensors: Array  # (strangers, 2)
    borrowed: bool  # the strangers are the model's

    @property
    def merits(self) -> Array:
        """The leads or, with nobody to lead over, how small the distances are."""
        if np.isnan(self.leads).all():
            heard = np.isfinite(self.distances).sum(axis=0)
            return -np.nansum(np.log(self.distances + 1e-3), axis=0) / np.maximum(heard, 1)
        return np.nan_to_num(self.leads, nan=-np.inf)


def compare_with(
    view: View, store: Store, frames: Sequence[Prepared], wanted: Iterable[int], rough: bool = False
) -> Findings:
    """`rough` is quicker, with half as many strangers and only their own pairs."""
    # By their content, so that they depend on no order or names.
    own = sorted(view.cohort, key=lambda scan: view.rows[scan].digest)[: STRANGERS // (1 + rough)]
    scans = list(dict.fromkeys([*own, *wanted]))
    distances = _distances(view, store, frames, scans)
    borrowed = len(own) < FEWEST_OWN and len(view.strangers) > len(own)
    if borrowed and view.model_calibration:
        theirs = view.distances(frames, view.strangers)
        is_stranger = np.arange(len(scans) + len(view.strangers)) >= len(scans)
        leads = view.model_calibration.leads(np.hstack([distances, theirs]), is_stranger)
        sensors = np.array([person.sensor for person in view.model.strangers])
    else:
        calibration = view.calibration(store, own if rough else None)
        leads = calibration.leads(distances, np.arange(len(scans)) < len(own))
        sensors = _sensors(view, own)
    # Part of a face resembles a stranger more easily than the whole of it does.
    shares = np.minimum([view.rows[scan].coverage / FULL_VIEW for scan in scans], 1)
    return Findings(scans, distances, leads[: len(scans)] * shares**0.75, sensors, borrowed)


def lead_among_peers(
    view: View,
    store: Store,
    frames: Sequence[Prepared],
    found: Findings,
    column: int,
    calibration: Calibration,
) -> float:
    """A column's lead, or less if that over enrolled scans from the same kind of sensor is less.

    Two scans from one sensor are more alike than either is to a stranger's from another. It is
    NaN if the strangers come from another sensor, and too few other people come from this one.
    """
    scan = found.scans[column]
    sensor = _sensors(view, [scan])
    representative = _alike(found.sensors, sensor).mean() > 0.5
    lead = float(found.leads[column])
    if representative and not found.borrowed:
        return lead
    if representative:  # the model's people may still differ in light, in origin, or in being real
        theirs = view.distances([view.prepared(store, scan)], view.strangers)
        foreign = calibration.foreignness(theirs)
        representative, lead = foreign < FOREIGN, lead - np.clip(foreign, 0, FOREIGN)
    alike = (
        next((other for other in scans if _alike(_sensors(view, [other]), sensor)), None)
        for subject, scans in view.scans_of.items()
        if subject != view.rows[scan].subject
    )
    peers = list(islice(filter(None, alike), STRANGERS))
    if len(peers) < FEWEST_STRANGERS * (1 if representative else 2):
        return lead if representative else np.nan
    distances = np.hstack([found.distances[:, [column]], _distances(view, store, frames, peers)])
    return float(np.fmin(lead, calibration.leads(distances, np.arange(len(peers) + 1) > 0)[0]))


def _distances(view: View, store: Store, frames: Sequence[Prepared], scans: list[int]) -> Array:
    # In parts, as an exhaustive search could not hold every scan at once.
    parts = [
        view.distances(frames, [view.prepared(store, scan) for scan in scans[first : first + 128]])
        for first in range(0, len(scans), 128)
    ]
    return np.hstack([np.empty((len(view.weights), 0)), *parts])


def _sensors(view: View, scans: Iterable[int]) -> Array:
    rows = [view.rows[scan] for scan in scans]
    return np.reshape([(row.noise, row.spacing) for row in rows], (-1, 2))


def _alike(sensors: Array, sensor: Array) -> Array:
    # Below these, scans differ by what the face did, and not by the sensor.
    one, other = (np.maximum(values, (0.4, 1.5)) for values in (sensors, sensor))
    return (np.maximum(one / other, other / one) / ALIKE).max(axis=1) < 1
