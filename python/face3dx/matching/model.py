"""What is learned from training scans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from face3dx.arrays import Array
from face3dx.experts import Expert
from face3dx.experts.pairwise import Learned
from face3dx.files import PathLike
from face3dx.fusion import Calibration, ScoreRange
from face3dx.fusion.calibration import SAME_SENSOR, pairs_among
from face3dx.matching.enrolled import COHORT
from face3dx.presets import DEFAULT, Preset, as_preset
from face3dx.registration import AverageFace, starting_face

MOST_CALIBRATED = 80  # people, whose pairs support a rate of 0.1%


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What was learned from training scans. `train` makes one, and `load_model` reads one.

    Attributes
    ----------
    preset : Preset
    average : AverageFace
        What faces are aligned to.
    fitted : dict
        The feature steps, by expert. One with nothing to learn from, as without colour, is absent.
    ranges : dict
        The `ScoreRange` of each expert.
    learned : dict
        What each pairwise expert learned.
    subjects : list of str
        Whom it learned from, so that an evaluation can warn of an overlap.
    notes : list of str
        Where training had to depart from the preset.
    calibration : Calibration or None
        Turns distances into scores.
    sensors : (2, 2) array or None
        The least and the most noise and spacing that the calibration holds for.
    """

    preset: Preset
    average: AverageFace
    fitted: Mapping[str, list[Any]] = field(default_factory=dict)
    ranges: Mapping[str, ScoreRange] = field(default_factory=dict)
    learned: Mapping[str, Learned] = field(default_factory=dict)
    subjects: Sequence[str] = ()
    notes: Sequence[str] = ()
    calibration: Calibration | None = None
    sensors: Array | None = None

    @classmethod
    def blank(cls, preset: Preset = DEFAULT) -> Model:
        return cls(as_preset(preset), starting_face(preset.registration))

    @property
    def experts(self) -> list[Expert]:
        """Those of the first stage that are ready for use."""
        return [e for e in self.preset.first_stage if e.name in self.fitted or not e.learned_steps]

    def calibration_for(self, sensors: Array, people: int) -> tuple[Calibration, int]:
        """For a gallery; and on how many of its own people unknown experts must be calibrated."""
        calibration = shipped = self.preset.calibration
        if self.calibration and self.sensors is not None:
            usual = np.median(sensors if len(sensors) else self.sensors, axis=0)
            if np.all(
                (self.sensors[0] <= usual * SAME_SENSOR) & (usual <= self.sensors[1] * SAME_SENSOR)
            ):
                calibration = self.calibration
        if not shipped.unknown(self.preset.weights):
            pairs = max(calibration.pairs, shipped.pairs + pairs_among(min(people, COHORT)))
            return replace(calibration, pairs=pairs), 0
        own, trained = min(people, MOST_CALIBRATED), getattr(calibration.impostors, "people", 0)
        return replace(calibration, pairs=pairs_among(max(own, trained))), own * (own > trained)

    def save(self, path: PathLike) -> None:
        """Write the model, for its owner's eyes only.

        Parameters
        ----------
        path : path
            Only another model file is replaced.
        """
        from face3dx.matching.model_file import save_model

        save_model(self, path)

    def __repr__(self) -> str:
        return f"Model({self.preset.name!r}, learned from {len(self.subjects)} people)"

    def __deepcopy__(self, memo: Any) -> Model:
        return self  # immutable, and scikit-learn's clone would copy it
